"""Every exact search finds what measuring every row finds, digit for digit."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_limits

from knnb import KNNClassifier, KNNRegressor, pairwise_distances
from knnb._accelerated import enabled
from tests.neighbors import oracle

pytestmark = pytest.mark.filterwarnings("error")


def assert_exact(X, Z, k, metric, algorithms):
    with enabled.set(False):
        table = pairwise_distances(Z, X, metric, p=3)
    order = np.argsort(table, axis=1, kind="stable")[:, :k]
    y = np.random.default_rng(0).random(X.shape[0])
    means = [oracle.compute_vote_shares(row, k) @ y for row in table]
    for algorithm in algorithms:
        model = KNNRegressor(k, metric=metric, p=3, algorithm=algorithm, leaf_size=100).fit(X, y)
        distances, indices = model.kneighbors(Z)
        assert_array_equal(indices, order, algorithm)
        assert_array_equal(distances, np.take_along_axis(table, order, axis=1), algorithm)
        assert_allclose(model.predict(Z), means, rtol=1e-10, err_msg=algorithm)


@pytest.mark.parametrize("kind", oracle.DATA_KINDS)
@pytest.mark.parametrize("metric", oracle.ALGORITHMS)
def test_adversarial_data(metric, kind):
    X, Z = oracle.make_rows(kind, 1100, 4, 15)
    if metric == "nan_euclidean":
        X, Z = (np.where(np.random.default_rng(1).random(A.shape) < 0.4, np.nan, A) for A in (X, Z))
    assert_exact(X, Z, 4, metric, oracle.ALGORITHMS[metric])


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [float, np.float32, int, np.uint8])
def test_the_model_keeps_its_own_rows(dtype, order):
    X = np.array([[0, 0], [3, 4], [9, 9]], dtype, order=order)
    model = KNNRegressor(1).fit(X, [1, 2, 3])
    X[:] = 7
    assert_array_equal(model.kneighbors([[0, 0]], 2)[0], [[0, 5]])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "nan_euclidean"])
def test_rows_at_both_ends_of_the_floats(metric):
    X, Z = (np.sign(A) * 1.7e308 + A * 1e300 for A in oracle.make_rows("normal", 200, 2, 9))
    assert_exact(X, Z, 3, metric, oracle.ALGORITHMS[metric])


@pytest.mark.parametrize("kind", ["grid", "tenths", "huge", "tiny", "offset", "mostly zero"])
@pytest.mark.parametrize("metric", oracle.SPARSE_METRICS)
def test_sparse_rows(metric, kind):
    X, Z = oracle.make_rows(kind, 120, 9, 12)
    assert_exact(sparse.csr_matrix(X), sparse.coo_array(Z), 4, metric, ["auto", "brute"])
    dense = pairwise_distances(Z, X, metric, p=3)
    for A, B in ((Z, sparse.csc_array(X)), (sparse.csr_array(Z), X)):
        assert_allclose(
            pairwise_distances(A, B, metric, p=3), dense, rtol=1e-5 if kind == "offset" else 1e-12
        )


@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 60),
    d=st.integers(1, 12),
    leaf_size=st.integers(1, 9),
    case=st.sampled_from([case for case in oracle.EXACT_SEARCHES if case[0] != "mahalanobis"]),
    kind=st.sampled_from(["normal", "grid", "duplicates"]),
)
def test_every_index_equals_a_python_loop(seed, n, d, leaf_size, case, kind):
    (metric, algorithm), k = case, 1 + seed % n
    X, Z = oracle.make_rows(kind, n + 5, d, 4, seed)
    model = KNNRegressor(k, metric=metric, p=3, algorithm=algorithm, leaf_size=leaf_size)
    distances, indices = model.fit(X[:n], np.zeros(n)).kneighbors(Z)
    for z, found, rows in zip(Z, distances, indices, strict=True):
        loop = np.array([oracle.compute_distance(x, z, metric) for x in X[:n]])
        assert_allclose(found, np.sort(loop)[:k], atol=1e-12)
        assert_allclose(found, loop[rows], atol=1e-12)
        assert len(set(rows)) == k


@pytest.mark.parametrize("algorithm", ["auto", "brute", "kd_tree"])
def test_memory_does_not_grow_with_the_queries_when_everything_ties(algorithm):
    X = np.random.default_rng(0).random((4000, 2))
    X[:, 0] = 0  # under Chebyshev, every row is exactly 5 from every query
    model = KNNClassifier(metric="chebyshev", algorithm=algorithm, leaf_size=500)
    model.fit(X, np.arange(4000) % 4 == 0)
    peaks = []
    for m in (130, 520):
        tracemalloc.start()
        with threadpool_limits(1):
            votes = model.predict_proba(np.full((m, 2), [5.0, 0.5]))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert_allclose(votes[:, 1], 0.25)
    assert peaks[1] < min(1.5 * peaks[0], 150e6)
