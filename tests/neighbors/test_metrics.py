"""A callable metric, Jaccard, haversine, and Hamming on text categories."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, minkowski
from sklearn.metrics.pairwise import haversine_distances
from sklearn.model_selection import LeaveOneOut
from sklearn.neighbors import KNeighborsRegressor

from knnb import KNNClassifier, KNNRegressor, k_path, pairwise_distances
from knnb.datasets import load_votes

pytestmark = pytest.mark.filterwarnings("error")
each_algorithm = pytest.mark.parametrize("algorithm", ["auto", "brute", "ball_tree"])


@each_algorithm
def test_a_callable_gets_metric_params_as_in_scikit_learn(algorithm):
    X, Z = np.random.default_rng(0).normal(size=(2, 40, 3))
    options = {"metric": minkowski, "metric_params": {"w": [1, 5, 9]}, "weights": "distance"}
    model = KNNRegressor(algorithm=algorithm, leaf_size=4, **options).fit(X, np.arange(40))
    expected = KNeighborsRegressor(**options).fit(X, np.arange(40)).predict(Z[:5])
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(Z[:5]), expected)
    assert list(model.explain(Z[0])) == ["row", "distance", "target", "vote"]


def test_a_callable_gets_the_query_first_and_can_take_sparse_rows():
    for storage in (np.array, sparse.csr_array):
        Z, X = storage([[5, 0]]), storage([[1, 0], [0, 2]])
        assert pairwise_distances(Z, X, lambda z, x: z.sum() - x.sum()).tolist() == [[4, 3]]


@pytest.mark.parametrize("result", [-1, np.nan, None, "far", [1, 2]])
def test_a_callable_must_return_a_distance(result):
    with pytest.raises(ValueError, match=r"metric function returned.*one number >= 0"):
        pairwise_distances([[0], [1]], metric=lambda z, x: result)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_jaccard_equals_scipy(storage):
    X = np.random.default_rng(0).poisson(0.3, (40, 6))
    assert_allclose(
        pairwise_distances(storage(X), metric="jaccard"), cdist(X > 0, X > 0, "jaccard")
    )


@each_algorithm
def test_haversine_equals_scikit_learn(algorithm):
    X = np.random.default_rng(0).uniform(-1, 1, (1200, 2)) * [np.pi / 2, np.pi]
    Z = [[0, np.pi], [np.pi / 2, 0], [0.3, -3.14]]  # the date line and a pole
    model = KNNRegressor(4, metric="haversine", algorithm=algorithm).fit(X, X[:, 0])
    assert_allclose(model.kneighbors(Z)[0], np.sort(haversine_distances(Z, X))[:, :4])


@pytest.mark.parametrize(
    ("X", "message"), [([[42.0, -93.6]], "42 in row 0.*np.radians"), ([[0, 0, 0]], "3 columns")]
)
def test_haversine_rejects_degrees_and_other_shapes(X, message):
    with pytest.raises(ValueError, match=message):
        pairwise_distances(X, metric="haversine")


@each_algorithm
def test_hamming_on_the_votes_equals_hamming_on_their_codes(algorithm):
    X = load_votes()
    y = X.pop("party")
    codes = np.column_stack([pd.factorize(X[name])[0] for name in X])
    model = KNNClassifier(metric="hamming", algorithm=algorithm)
    expected = model.fit(codes[:300], y[:300]).predict_proba(codes[300:])
    for table in (X.to_numpy(), X.to_numpy().tolist(), X.astype("category"), X):
        assert_allclose(model.fit(table[:300], y[:300]).predict_proba(table[300:]), expected)
    assert list(model.explain(X.iloc[0]))[4:] == list(X)
    assert k_path(model, X, y, [5], LeaveOneOut()).mean() > 0.9
    with pytest.raises(ValueError, match="same order"):
        model.predict(X[X.columns[::-1]])


def test_an_unseen_category_differs_from_all_and_a_missing_one_equals_a_missing_one():
    X, Z = [["red", 1], [None, 2]], [["blue", 1.0], [np.nan, 2], ["red", None]]
    assert_array_equal(pairwise_distances(Z, X, "hamming"), [[0.5, 1], [1, 0], [0.5, 1]])


def test_an_equal_covariance_frame_is_no_change_after_fitting():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 2)))
    model = KNNClassifier(1, metric="mahalanobis", metric_params={"V": X.cov()}).fit(X, range(9))
    assert model.set_params(metric_params={"V": X.cov()}).predict(X).tolist() == list(range(9))
    with pytest.raises(ValueError, match="metric_params was changed"):
        model.set_params(metric_params={"V": 2 * X.cov()}).predict(X)
