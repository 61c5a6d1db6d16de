"""Gaussian results at any offset, in any unit, and with constant or missing columns."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score

from knnb import GaussianNaiveBayes, MixedNaiveBayes
from tests.bayes.helpers import assert_close, fit_in_batches, make_counts, make_table


def test_wine_does_not_depend_on_the_unit_of_proline():
    X, y = load_wine(return_X_y=True)
    wide = X * ([1] * 12 + [1000])
    expected = GaussianNaiveBayes().fit(X, y).predict_proba(X)
    assert_close(GaussianNaiveBayes().fit(wide, y).predict_proba(wide), expected)


@given(
    seed=st.integers(0, 999),
    powers=st.lists(st.integers(-900, 900) | st.integers(-20, 20), min_size=5, max_size=5),
    offset=st.sampled_from([0, 1e3, 1.7e9, -1e15]),
    n=st.sampled_from([5, 30]),
    size=st.sampled_from([1, 7, 30]),
    shared=st.booleans(),
)
def test_any_unit_offset_and_batch_size(seed, powers, offset, n, size, shared):
    X, y = make_table(GaussianNaiveBayes, seed, n=n, missing_rate=0.1)
    moved = (X + offset) * 2.0 ** np.array(powers)  # neither step rounds
    expected = GaussianNaiveBayes(shared_variance=shared).fit(X, y).predict_proba(X)
    model = fit_in_batches(GaussianNaiveBayes(shared_variance=shared), moved, y, size)
    assert_close(model.predict_proba(moved), expected)


@pytest.mark.parametrize("size", [1, 60])
@pytest.mark.parametrize("distance", [1e1, 1e2, 1e4, 1e9, 1e15])
def test_tight_classes_far_from_another(distance, size):
    X, y = make_counts(0)
    moved = X + distance * (y > 0)[:, None]
    model = fit_in_batches(GaussianNaiveBayes(var_smoothing=0), moved, y, size)
    for c in range(3):
        own = X[y == c]
        expected = norm.logpdf(own, own.mean(axis=0), own.std(axis=0)).sum(axis=1)
        score = model.predict_joint_log_proba(moved[y == c])[:, c]
        assert_close(score - model.class_log_prior_[c], expected, 1e-11)


@pytest.mark.parametrize("weight", [1, 1e-12, 1e-40])
def test_an_outlier_in_any_position_costs_no_digits(weight):
    values, weights = [1e9, 0.1, 0.2, 0.7], [weight, 1, 1e6, 1]
    pairs = [(Fraction(v), Fraction(w)) for v, w in zip(values, weights, strict=True)]
    total = sum(w for _, w in pairs)
    mean = sum(v * w for v, w in pairs) / total
    variance = float(sum((v - mean) ** 2 * w for v, w in pairs) / total)
    for turn in range(4):
        X, w = np.roll(values, turn)[:, None], np.roll(weights, turn)
        for size in (1, 4):
            model = fit_in_batches(GaussianNaiveBayes(var_smoothing=0), X, np.zeros(4), size, w)
            assert_close(model.var_ / variance, 1, 1e-11)


@pytest.mark.parametrize("model", [GaussianNaiveBayes, MixedNaiveBayes])
@pytest.mark.parametrize("value", [4, 0.1, 0, 1e300, np.nan])
def test_a_constant_column_is_no_evidence(model, value):
    fitted = model().fit([[value]] * 3, [0, 1, 1])
    assert_close(fitted.predict_proba([[value], [-1e200]]), [[1 / 3, 2 / 3]] * 2)


def test_the_floor_applies_only_where_a_class_is_constant():
    X = np.array([[0.1], [0.1], [0.1], [5], [5 + 1e-6], [1], [9]])
    model = GaussianNaiveBayes(var_smoothing=0).fit(X, [0, 0, 0, 1, 1, 2, 2])
    assert_close(model.var_[:, 0] / [X.var() / 4, X[3:5].var(), 16], 1)


def test_digits():
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = cross_val_score(GaussianNaiveBayes(), *load_digits(return_X_y=True), cv=folds)
    assert scores.mean() == pytest.approx(0.89, abs=0.01)


def test_a_class_with_no_value_in_a_column_takes_the_whole_column():
    model = GaussianNaiveBayes(var_smoothing=0)
    model.fit([[1], [3], [5], [7], [None]], [0, 0, 1, 1, 2])
    assert_close(model.theta_[:, 0], [2, 6, 4])
    assert_close(model.var_[:, 0], [1, 1, 5])


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float16, np.float32, bool])
def test_statistics_are_float64(dtype):
    X, y = make_counts(0)
    X = (X * 12).astype(dtype)
    expected = GaussianNaiveBayes().fit(X.astype(float), y).predict_proba(X.astype(float))
    assert_close(GaussianNaiveBayes().fit(X, y).predict_proba(X), expected, 1e-14)


@pytest.mark.parametrize("classes", [2, 3])
def test_shared_variance_is_a_linear_model(classes):
    X, y = make_counts(0, classes=classes)
    X[:, 2], X[:, 3] = 7, np.where(y == 0, 1, X[:, 3])
    model = GaussianNaiveBayes(shared_variance=True).fit(X, y)
    line = X @ model.coef_.T + model.intercept_
    scores = np.hstack([0 * line, line]) if classes == 2 else line
    assert_close(softmax(scores, axis=1), model.predict_proba(X))
    assert_close(model.var_[0], (X - model.theta_[y]).var(axis=0) + model.epsilon_)


def test_a_far_query_gets_probabilities_or_an_error_but_no_nan():
    model = GaussianNaiveBayes().fit([[0], [1], [0], [4]], [0, 0, 1, 1])
    assert_close(model.predict_proba([[1e6], [-1e150]]), [[0, 1], [0, 1]])
    with pytest.raises(ValueError, match=r"row 1 .*huge value"):
        model.predict([[0], [1e300]])
    with pytest.raises(ValueError, match=r"Column 0 has values near 1e308"):
        model.fit([[1.7e308], [-1.7e308]], [0, 0])
    assert_close(model.fit([[1.7e308], [1.7e308]], [0, 0]).theta_, 1.7e308)


INTEGER_FORMATS = {
    "array": lambda values: np.array(values)[:, None],
    "list beside floats": lambda values: [[value, 0.5] for value in values],
    "objects": lambda values: np.array(values, dtype=object)[:, None],
    "pandas beside floats": lambda values: pd.DataFrame({"a": values, "b": 0.5}),
    "pandas nullable": lambda values: pd.DataFrame({"a": pd.array(np.array(values)), "b": None}),
    "polars beside floats": lambda values: pl.DataFrame({"a": values, "b": 0.5}),
}
requires_long_double = pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="64-bit")


@requires_long_double
@pytest.mark.parametrize("model", [GaussianNaiveBayes, MixedNaiveBayes])
@pytest.mark.parametrize("offset", [2**53, 2**62, -(2**62), 2**63 + 2**62])
@pytest.mark.parametrize("convert", INTEGER_FORMATS.values(), ids=INTEGER_FORMATS)
def test_integers_above_2_to_the_53_keep_their_digits(model, offset, convert):
    values, y, queries = [0, 1, 2, 10, 11, 12], [0, 0, 0, 1, 1, 1], [11, 6, 5]
    expected = model().fit(convert(values), y).predict_proba(convert(queries))
    assert_close(expected[0], [0, 1])
    X, Z = convert([offset + v for v in values]), convert([offset + v for v in queries])
    fitted, incremental = model().fit(X, y), model()
    for i in range(6):
        incremental.partial_fit(X[i : i + 1], y[i : i + 1], classes=[0, 1])
    for each in fitted, incremental:
        assert_close(each.predict_proba(Z), expected)
        assert each.predict_proba(Z).dtype == np.float64
        assert_close(softmax(each.explain(Z[2:]).sum()), expected[2])


@requires_long_double
def test_large_integers_in_some_classes_only():
    X = np.array([0, 1, 2, *(2**62 + v for v in [0, 1, 2, 10, 11, 12])])[:, None]
    model = GaussianNaiveBayes(var_smoothing=0).fit(X, np.arange(9) // 3)
    assert_close(model.var_, 2 / 3)
    assert_close(model.predict_proba(X), np.eye(3).repeat(3, axis=0))
