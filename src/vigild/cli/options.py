"""Options that several commands share."""

from typing import Annotated

from vigild.cli.arguments import Option

Json = Annotated[bool, Option(help="Print the result as JSON.")]
StreamName = Annotated[str | None, Option(help="The stream, if there is more than one.")]
