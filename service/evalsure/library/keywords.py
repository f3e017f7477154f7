"""What the keywords of a call take, for a type checker. With a file, a per-row field names columns."""

import os
from collections.abc import Mapping, Sequence
from typing import IO, Any, Protocol, TypeAlias

import numpy as np


class Array(Protocol):
    """A NumPy array, a data frame, one of its columns, or a tensor."""

    def __array__(self) -> Any: ...


Integer: TypeAlias = int | np.integer[Any]
Number: TypeAlias = float | np.number[Any]
Flag: TypeAlias = bool | np.bool_
Label: TypeAlias = str | int | np.generic
Values: TypeAlias = Sequence[Any] | Array
Named: TypeAlias = Mapping[Any, Any] | Values
File: TypeAlias = str | os.PathLike[str] | bytes | IO[Any] | Array
Files: TypeAlias = File | Sequence[File] | Mapping[str, Any]
