"""The types that users pass in, that validation returns, and that it raises."""

from collections.abc import Hashable, Sequence
from typing import SupportsIndex

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

type TableLike = ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix
type VectorLike = ArrayLike
type RowLike = TableLike | pd.Series | dict[Hashable, object]
type Names = Sequence[Hashable] | np.ndarray | pd.Index
type Seed = int | np.random.Generator | np.random.RandomState | None

type FloatArray = NDArray[np.floating]
type IntArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool_]
type Matrix = FloatArray | sparse.csr_array | sparse.csr_matrix
type Column = np.ndarray | pd.api.extensions.ExtensionArray


class RowError(ValueError):
    """A ValueError whose message is ``prefix``, ``row_index`` and ``suffix``, concatenated.

    Code that passes a model a subset of X, such as a fold, assigns ``row_index`` so that the
    message refers to the whole of X.
    """

    def __init__(self, prefix: str, row_index: SupportsIndex, suffix: str) -> None:
        super().__init__(prefix, row_index, suffix)
        self.prefix, self.row_index, self.suffix = prefix, int(row_index), suffix

    def __str__(self) -> str:
        return f"{self.prefix}{self.row_index}{self.suffix}"
