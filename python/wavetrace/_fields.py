"""Typed attributes that read and write one field of an object's C descriptor."""

from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from ._c import Data, InvalidArgumentError, choose, ffi, from_text, to_python, to_text, words
from .images import Array

if TYPE_CHECKING:
    from .objects import Object

Read = TypeVar("Read")
Written = TypeVar("Written")


class Field(Generic[Read, Written]):
    def __set_name__(self, _: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, item: None, _: type) -> Self: ...
    @overload
    def __get__(self, item: "Object", _: type) -> Read: ...
    def __get__(self, item: "Object | None", _: type) -> Self | Read:
        if item is None:
            return self
        with item.scene._lock:
            return self.read(getattr(item._describe(), self.name), item)

    def __set__(self, item: "Object", value: Written) -> None:
        item.update(**{self.name: value})

    def read(self, value: Data, item: "Object") -> Read:
        result: Read = to_python(value)
        return result

    def write(self, desc: Data, value: Written, kept: list[Data]) -> None:
        """`kept` holds what `desc` points to, until the scene has copied it."""
        setattr(desc, self.name, value)


class Number(Field[float, float]):
    pass


class Flag(Field[bool, bool]):
    def write(self, desc: Data, value: bool, kept: list[Data]) -> None:
        setattr(desc, self.name, bool(value))


class Text(Field[str, str]):
    def read(self, value: Data, item: "Object") -> str:
        return to_text(value)

    def write(self, desc: Data, value: str, kept: list[Data]) -> None:
        kept.append(from_text(value))
        setattr(desc, self.name, kept[-1])


class Choice(Field[str, str]):
    def __init__(self, enum: str, prefix: str) -> None:
        self.enum = (enum, prefix)

    def read(self, value: Data, item: "Object") -> str:
        return next(word for word, known in words(*self.enum).items() if known == value)

    def write(self, desc: Data, value: str, kept: list[Data]) -> None:
        setattr(desc, self.name, choose(*self.enum, value, self.name))


def write_vector(field: Data, value: ArrayLike, what: str) -> None:
    """One number stands for all, and three for four leave the alpha."""
    numbers = np.asarray(value, float)
    count = min(len(field), 3)
    if numbers.ndim == 0:
        field[0:count] = [float(numbers)] * count
    elif numbers.shape in ((count,), (len(field),)):
        field[0 : len(numbers)] = numbers.tolist()
    else:
        raise InvalidArgumentError(f"{what} takes {count} numbers, not the shape {numbers.shape}")


class Vector(Field[tuple[float, ...], ArrayLike]):
    def read(self, value: Data, item: "Object") -> tuple[float, ...]:
        return tuple(value)

    def write(self, desc: Data, value: ArrayLike, kept: list[Data]) -> None:
        write_vector(getattr(desc, self.name), value, self.name)


def read_transform(transform: Data) -> Array:
    return np.array([*to_python(transform.m), [0, 0, 0, 1]], float)


def write_transform(transform: Data, value: ArrayLike) -> None:
    matrix = np.asarray(value, float)
    if matrix.shape not in ((3, 4), (4, 4)):
        raise InvalidArgumentError(f"a transform is 4x4 or 3x4, not {matrix.shape}")
    rows = matrix.tolist()
    if len(rows) == 4 and max(*map(abs, rows[3][:3]), abs(rows[3][3] - 1)) > 1e-6:
        raise InvalidArgumentError("a transform's last row is 0, 0, 0, 1: is it transposed?")
    transform.m = rows[:3]


class Transform(Field[Array, ArrayLike]):
    def read(self, value: Data, item: "Object") -> Array:
        matrix = read_transform(value)
        matrix.flags.writeable = False  # a change to this copy would be lost
        return matrix

    def write(self, desc: Data, value: ArrayLike, kept: list[Data]) -> None:
        write_transform(getattr(desc, self.name), value)


class Record(Field[dict[str, Any], dict[str, Any]]):
    """A struct. Writing changes only the fields that are given."""

    def write(self, desc: Data, value: dict[str, Any], kept: list[Data]) -> None:
        record = getattr(desc, self.name)
        for name, part in value.items():
            if name not in (known := dict(ffi.typeof(record).fields)):
                raise InvalidArgumentError(f"{self.name} has only: {', '.join(known)}")
            setattr(record, name, part)
