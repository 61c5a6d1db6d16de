"""The labels and weights of training rows: the prior (lesson 12) and sums by class (lesson 14)."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from knnb._accelerated import bayes as accelerated
from knnb._validation import arrays, parameters
from knnb._validation.labels import encode_labels
from knnb._validation.types import FloatArray, IntArray, Matrix, VectorLike

type Prior = VectorLike | dict | pd.Series | None


@dataclass
class Batch:
    """The class of each of n rows, and the number of copies that it stands for."""

    classes: np.ndarray  # (C,)
    codes: IntArray  # (n,) indices into classes
    weights: FloatArray  # (n,) all above 0

    @cached_property
    def class_sizes(self) -> FloatArray:
        """n_c, shape (C,)."""
        return np.bincount(self.codes, self.weights, len(self.classes)).astype(float)

    def sum_by_class(self, X: Matrix) -> FloatArray:
        """Sum each class's weighted rows: (n, d) becomes (C, d). This is all the counting."""
        C = len(self.classes)
        if (sums := accelerated.sum_by_class(X, self.codes, self.weights, C)) is not None:
            return sums
        is_member = self.codes == np.arange(C)[:, None]  # (C, n)
        return np.ascontiguousarray((is_member * self.weights) @ X)

    def average_by_class(self, X: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the number of values and their mean (0 if none), each (C, d). NaN is skipped."""
        sums, sizes = self.sum_by_class(X), self.class_sizes[:, None].repeat(X.shape[1], axis=1)
        if (has_nan := np.isnan(sums).any(axis=0)).any():
            is_present = ~np.isnan(columns := X[:, has_nan])
            sums[:, has_nan] = self.sum_by_class(np.where(is_present, columns, 0))
            sizes[:, has_nan] = self.sum_by_class(is_present.astype(float))
        return sizes, sums / np.where(sizes > 0, sizes, 1)

    def align_classes(self, known: np.ndarray | None, declared: VectorLike | None) -> "Batch":
        """Re-encode the rows by the classes of earlier batches, or by those ``declared``."""
        classes = known
        if declared is not None:
            labels = np.array(list(declared) if np.iterable(declared) else [], dtype=object)
            if not len(labels) or pd.isna(labels).any():
                raise ValueError(f"classes={declared!r} must list every label, and no NaN or None.")
            classes = encode_labels(labels.tolist(), len(labels))[0]
            if known is not None and classes.tolist() != known.tolist():
                problem = f"classes={classes.tolist()} is not the same as on the first call"
                raise ValueError(f"{problem}, {known.tolist()}. Leave it out, or use a new model.")
        if classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        class_index = {label: c for c, label in enumerate(classes.tolist())}
        if undeclared := [label for label in self.classes.tolist() if label not in class_index]:
            problem = f"y has the label {undeclared[0]!r}, not in classes={classes.tolist()}."
            raise ValueError(f"{problem} List every class on the first call to partial_fit.")
        new_codes = np.array([class_index[label] for label in self.classes.tolist()])
        return Batch(classes, new_codes[self.codes], self.weights)


def make_batch[Rows: arrays.Table](
    X: Rows, y: VectorLike, sample_weight: VectorLike | None
) -> tuple[Rows, Batch]:
    """Validate the labels and weights, and delete the rows of weight 0."""
    classes, codes = encode_labels(y, X.shape[0])
    if sample_weight is None:
        return X, Batch(classes, codes, np.ones(len(codes)))
    weights = parameters.check_weights("sample_weight", sample_weight, len(codes), "row")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row. Give some row a weight above zero.")
    if weights.all():
        return X, Batch(classes, codes, weights)
    rows = np.flatnonzero(weights)
    remaining_classes, codes = np.unique(codes[rows], return_inverse=True)
    return cast(Rows, X[rows]), Batch(classes[remaining_classes], codes, weights[rows])


def compute_prior(model: BaseEstimator) -> FloatArray:
    """Return π_c, shape (C,): the class frequencies, unless the model was given a prior."""
    name = "priors" if hasattr(model, "priors") else "class_prior"  # scikit-learn has both names
    given, fit_prior = getattr(model, name), getattr(model, "fit_prior", True)
    parameters.check_option("fit_prior", fit_prior, (True, False))
    sizes, classes = model.class_count_, model.classes_.tolist()
    if given is None:
        return sizes / sizes.sum() if fit_prior else np.full(len(sizes), 1 / len(sizes))
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        given = given.to_dict()  # such as y.value_counts(), which is not in the order of classes
    if isinstance(given, dict):
        if set(given) != set(classes):
            raise ValueError(f"{name} is for {list(given)}. Give one each for {classes}.")
        given = [given[label] for label in classes]
    prior = parameters.check_weights(name, given, len(classes), "class")
    # As in scikit-learn, `priors` must sum to 1, while only the ratios in `class_prior` matter.
    if not prior.any() or (name == "priors" and not np.isclose(prior.sum(), 1)):
        raise ValueError(f"{name}={prior.tolist()} sums to {prior.sum():g}. Make it sum to 1.")
    return prior
