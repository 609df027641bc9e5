"""Options that several commands share."""

from typing import Annotated

from cyclopts import Parameter

Json = Annotated[bool, Parameter(help="Print the result as JSON.")]
StreamName = Annotated[str | None, Parameter(help="The stream, if there is more than one.")]
