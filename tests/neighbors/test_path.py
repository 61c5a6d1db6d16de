"""k_path gives a grid search's scores, ties included."""

from itertools import islice
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnb import KNNClassifier, KNNRegressor, k_path
from knnb.neighbors.brute_force import BruteForce
from knnb.neighbors.path import predict_each_k
from tests.neighbors.test_properties import make_grid, seeds, weightings

KS = [4, 1, 9, 2]


def assert_equals_grid_search(model, X, y, cv=3, scoring=None, groups=None):
    name = next(name for name in model.get_params() if name.endswith("n_neighbors"))
    search = GridSearchCV(
        model, {name: KS}, cv=cv, scoring=scoring, refit=False, error_score="raise"
    )
    results = search.fit(X, y, groups=groups).cv_results_
    expected = np.transpose([results[f"split{i}_test_score"] for i in range(search.n_splits_)])
    assert_allclose(
        k_path(model, X, y, KS, cv, scoring=scoring, groups=groups), expected, atol=1e-12
    )


@settings(max_examples=10)
@given(
    seed=seeds,
    weights=weightings,
    n=st.sampled_from([40, 1700]),
    tie_break=st.sampled_from(["nearest", "prior", "random"]),
    scoring=st.sampled_from([None, "neg_log_loss", "f1_macro"]),
)
def test_classifier(seed, weights, n, tie_break, scoring):
    X, y, _ = make_grid(seed, n)
    model = KNNClassifier(weights=weights, tie_break=tie_break, random_state=0)
    assert_equals_grid_search(model, X, y, scoring=scoring)


@settings(max_examples=25)
@given(
    seed=seeds,
    digits=st.sampled_from([0, 1, 9]),
    metric=st.sampled_from(["euclidean", "nan_euclidean"]),
    tie_break=st.sampled_from(["nearest", "prior", "random"]),
    class_count=st.sampled_from([2, 8, 200]),
)
def test_running_votes_equal_a_model_for_each_k(seed, digits, metric, tie_break, class_count):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(70, 2)).round(digits), rng.integers(class_count, size=70)
    X[rng.random(X.shape) < 0.5 * (metric == "nan_euclidean")] = np.nan
    ks = [*range(1, 12), 50, 7]
    model = KNNClassifier(metric=metric, tie_break=tie_break, random_state=0)
    for k, labels in zip(ks, predict_each_k(ks, clone(model), X[:50], y[:50], X[50:]), strict=True):
        assert (labels == model.set_params(n_neighbors=k).fit(X[:50], y[:50]).predict(X[50:])).all()


@pytest.mark.parametrize(
    "scoring", [None, "neg_mean_absolute_error", lambda model, X, y: model.predict(X[::2]).sum()]
)
def test_regressor_in_a_pipeline(scoring):
    X, _, _ = make_grid(0, 60)
    model = make_pipeline(StandardScaler(), KNNRegressor(weights="distance"))
    table, groups = pd.DataFrame(X, columns=list("abc")), np.arange(60) % 5
    assert_equals_grid_search(model, table, np.arange(60.0), GroupKFold(3), scoring, groups)


def test_leave_one_out_and_approximate_search():
    X, y, _ = make_grid(0, 14)
    assert_equals_grid_search(KNNClassifier(), X, np.array(list("abc"))[y], LeaveOneOut())
    assert_equals_grid_search(
        KNNClassifier(metric="cosine", algorithm="lsh"), *make_grid(0, 60)[:2]
    )


@settings(max_examples=10)
@given(
    seed=seeds,
    weights=weightings,
    n=st.sampled_from([25, 1100]),
    metric=st.sampled_from(["euclidean", "cosine", "chebyshev", "nan_euclidean"]),
    tie_break=st.sampled_from(["nearest", "prior", "random", None]),  # None: a regressor
    d=st.sampled_from([2, 14]),
)
def test_leave_one_out_equals_refitting_without_each_row(seed, weights, n, metric, tie_break, d):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(2, size=(n, d)).astype(float), rng.permutation(n) % 5
    X[0], X[1] = 0, np.nan if metric == "nan_euclidean" else 9
    model, scoring = KNNRegressor(weights=weights, metric=metric), "neg_root_mean_squared_error"
    if tie_break:
        model, scoring = KNNClassifier(**model.get_params(), random_state=0), None
        model.tie_break = tie_break
    folds = list(islice(LeaveOneOut().split(X), 8))
    expected = k_path(model, X, y, KS, folds, scoring=scoring)
    assert_allclose(
        k_path(model, X, y, KS, LeaveOneOut(), scoring=scoring)[:, :8], expected, atol=1e-12
    )


@pytest.mark.parametrize(
    ("cv", "scoring", "expected"), [(3, None, 3), (3, "f1_macro", 3), (LeaveOneOut(), None, 1)]
)
def test_the_number_of_searches(cv, scoring, expected):
    X, y, _ = make_grid(0)
    with patch.object(BruteForce, "search", autospec=True, side_effect=BruteForce.search) as search:
        k_path(KNNClassifier(weights=np.ones_like), X, y, KS, cv, scoring=scoring)
    assert search.call_count == expected


@pytest.mark.parametrize(
    ("model", "ks", "message"),
    [
        (StandardScaler(), [1], "estimator must be"),
        (KNNClassifier(), [], "at least one k"),
        (KNNClassifier(), 5, "at least one k"),
        (KNNClassifier(), [3, 0], "got 0"),
        (KNNClassifier(), [2.5], "got 2.5"),
        (KNNClassifier(), [1, 30], "n_neighbors=30"),
    ],
)
def test_bad_input(model, ks, message):
    with pytest.raises(ValueError, match=message):
        k_path(model, *make_grid(0)[:2], ks)
