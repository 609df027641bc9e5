"""Take type annotations apart."""

from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin


def alternatives(annotation: Any) -> list[Any]:
    """
    >>> alternatives(Annotated[int | list[str] | None, "a remark"])
    [<class 'int'>, list[str]]
    """
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return alternatives(arguments[0])
    if origin in (Union, UnionType):
        return [each for argument in arguments for each in alternatives(argument)]
    return [] if annotation is NoneType else [annotation]


def parts_of(annotation: Any) -> Iterator[Any]:
    """Its types, literal values and remarks, at any depth.

    >>> list(parts_of(Annotated[list[Literal["a"]] | None, 3]))
    [<class 'list'>, 'a', 3]
    """
    origin = get_origin(annotation)
    if origin not in (Annotated, Literal, Union, UnionType) and annotation is not NoneType:
        yield origin or annotation
    for argument in get_args(annotation):
        yield from parts_of(argument)
