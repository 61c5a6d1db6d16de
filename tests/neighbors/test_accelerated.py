"""Each accelerated path equals the definition, on inputs that are verified to reach it."""

import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from knnb import KNNClassifier, KNNRegressor, LSHIndex, pairwise_distances
from knnb._accelerated import distance_bounds, enabled, float32_filter, query_clusters
from knnb._accelerated.duplicates import DistinctRows
from knnb._accelerated.float32_filter import CandidateFilter
from knnb._accelerated.proposers import Proposer
from knnb._accelerated.table_search import TableSearch
from knnb._accelerated.threads import map_in_threads
from knnb.neighbors.distances import Metric
from tests.neighbors import oracle

pytestmark = pytest.mark.filterwarnings("error")
seeds, ks = st.integers(0, 10**6), st.integers(1, 12)
each_kind = pytest.mark.parametrize("kind", oracle.DATA_KINDS)
KINDS_WITH_FEW_DISTINCT_ROWS = ("duplicates", "half duplicates", "grid", "tenths", "mostly zero")


@pytest.fixture(scope="module", autouse=True)
def acceleration():
    with enabled.set(True):
        yield


@contextmanager
def assert_called(owner, name):
    with patch.object(owner, name, autospec=True, side_effect=getattr(owner, name)) as spy:
        yield spy
    assert spy.called, f"{name} was not reached"


def assert_equals_definition(X, Z, k, metric="euclidean", class_count=3, **options):
    """Compare enabled with disabled: neighbors digit for digit, and votes and means to rounding."""
    rng, n = np.random.default_rng(0), X.shape[0]
    labels, targets = rng.integers(class_count, size=n), rng.random((n, 2))
    classifier = KNNClassifier(k, metric=metric, **options).fit(X, labels)
    regressor = KNNRegressor(k, metric=metric, **options).fit(X, targets)
    results = [*classifier.kneighbors(Z), classifier.predict_proba(Z), regressor.predict(Z)]
    some = slice(None, None, 1 + Z.shape[0] * n // 60_000)  # the definition is slow
    distances, indices, votes, means = (result[some] for result in results)
    with enabled.set(False):
        classifier.fit(X, labels)
        regressor.fit(X, targets)
    assert_array_equal((distances, indices), classifier.kneighbors(Z[some]))
    assert_allclose(votes, expected := classifier.predict_proba(Z[some]), atol=1e-12)
    assert_array_equal(votes.argmax(axis=1), expected.argmax(axis=1))
    assert_allclose(means, regressor.predict(Z[some]), rtol=1e-10)


def make_one_hot(rng, n, cardinality):
    columns = rng.integers(cardinality, size=(n, 3)) + cardinality * np.arange(3)
    structure = np.ones(3 * n), columns.ravel(), np.arange(0, 3 * n + 1, 3)
    return sparse.csr_array(structure, shape=(n, 3 * cardinality))


@settings(max_examples=15)
@given(seeds, ks, st.sampled_from(["euclidean", "manhattan", "cosine", "mahalanobis", "haversine"]))
def test_the_compiled_tree(seed, k, metric):
    rows = np.random.default_rng(seed).uniform(-1.5, 1.5, (1150, 2)).round(2 + seed % 9)
    rows[-1 if metric == "cosine" else slice(None, None, 500)] = 0
    with assert_called(Proposer, "search_tree"):
        assert_equals_definition(rows[:1100], rows[1050:], k, metric, weights="distance")


@settings(max_examples=15)
@given(seeds, ks, st.sampled_from(["euclidean", "cosine", "mahalanobis"]))
def test_the_float32_product(seed, k, metric):
    X, Z = oracle.make_rows(["normal", "tenths", "offset"][seed % 3], 1100, 17, 40, seed)
    X[0], Z[-1] = 0 if metric == "euclidean" else X[1], 0
    with assert_called(CandidateFilter, "filter_rows"):
        assert_equals_definition(X, Z, k, metric)


@pytest.mark.parametrize("d", [2, 17])
def test_a_zero_training_row_under_cosine(d):
    X, Z = oracle.make_rows("normal", 1100, d, 40)
    X[::500] = Z[-1] = 0
    assert_equals_definition(abs(X), Z, 5, "cosine")


@settings(max_examples=20)
@given(
    seeds, st.sampled_from(oracle.DATA_KINDS), st.sampled_from(["euclidean", "cosine", "manhattan"])
)
def test_distances_taken_from_the_table_when_k_is_large(seed, kind, metric):
    X, Z = oracle.make_rows(kind, 200, 150, 60, seed)
    with assert_called(TableSearch, "rank_rows"):
        assert_equals_definition(X, Z, 11 + seed % 50, metric, weights="distance")


@each_kind
def test_wide_adversarial_candidates_measured_by_cdist(kind):
    X, Z = oracle.make_rows(kind, 2600, 280, 36)
    Z[0] = X[0]
    is_small = kind in ("duplicates", "half duplicates", "mostly zero")  # once deduplicated
    with nullcontext() if is_small else assert_called(Proposer, "measure_by_cdist"):
        assert_equals_definition(X, Z, 60, weights="distance")


@each_kind
def test_the_tiled_float32_product(kind, monkeypatch):
    monkeypatch.setattr(float32_filter, "BATCH_SIZE", 16)
    X, Z = oracle.make_rows(kind, 4200, 17, 40)
    is_small = kind in ("duplicates", "half duplicates", "mostly zero")  # once deduplicated
    with assert_called(CandidateFilter, "filter_rows" if is_small else "filter_groups"):
        assert_equals_definition(X, Z, 7)


@pytest.fixture
def cluster_sizes(monkeypatch):
    """Make query clusters cheap enough for a small search, and record their sizes."""
    sizes, plan_clusters = [], query_clusters._plan_clusters

    def record_clusters(*args):
        clusters = list(plan_clusters(*args))
        sizes.extend(len(members) for _, members in clusters)
        return clusters

    monkeypatch.setattr("knnb._accelerated.proposers._has_low_dimension", lambda X: False)
    monkeypatch.setattr(query_clusters, "CLUSTER_COST", 2**14)
    monkeypatch.setattr(query_clusters, "BATCH_SIZE", 16)
    monkeypatch.setattr(query_clusters, "MAX_COPY_SIZE", 2**11)
    monkeypatch.setattr(query_clusters, "_plan_clusters", record_clusters)
    return sizes


@each_kind
def test_query_clusters_on_adversarial_data(kind, cluster_sizes):
    assert_equals_definition(*oracle.make_rows(kind, 8192, 2, 160), 4)
    assert cluster_sizes or kind in (*KINDS_WITH_FEW_DISTINCT_ROWS, "outlier", "every size")


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "mahalanobis"])
@pytest.mark.parametrize("spread", [10, 1e3, 1e9])
def test_query_clusters_of_unequal_size_and_width(metric, spread, cluster_sizes):
    rng = np.random.default_rng(0)
    cluster = np.minimum(rng.geometric(0.25, 9300) - 1, 29)  # the last ones hold fewer than k rows
    rows = spread * rng.normal(size=(30, 6))[cluster]
    rows += rng.standard_t(3, rows.shape) * rng.uniform(0.1, 2, (30, 1))[cluster]
    rows[-20:] = spread * rng.normal(size=(20, 6))  # queries between the clusters
    assert_equals_definition(rows[:9000], rows[9000:], 9, metric)
    assert sum(cluster_sizes) > 150


@pytest.mark.parametrize("k", [1, 2, 30])
def test_query_clusters_where_the_triangle_inequality_is_tight(k, cluster_sizes):
    X = np.arange(9000.0)[:, None] * [3, 4]
    assert_equals_definition(X, X[:2000:20] + X[1] / 2, k)
    assert cluster_sizes


def test_query_clusters_mend_the_rounding_of_a_small_table(cluster_sizes):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2200, 20)) + 1e6 * rng.normal(size=(4, 20))[np.arange(2200) % 4]
    assert_equals_definition(rows[:2000], rows[2000:], 5)
    assert sum(cluster_sizes) > 300


@pytest.mark.parametrize("value", [1e13, 1e30, 1e200])
@pytest.mark.parametrize("n", [2000, 8200])
def test_one_huge_row_that_the_samples_miss(n, value, cluster_sizes):
    X, _ = oracle.make_rows("normal", n, 3, 1)
    X[1] = value
    assert_equals_definition(X, X[2:4].repeat(100, axis=0), 5)


def test_no_query_clusters_form_in_noise(cluster_sizes):
    assert_equals_definition(*oracle.make_rows("normal", 8192, 40, 41), 3)
    assert not cluster_sizes


def test_hundreds_of_neighbors_and_a_query_far_from_every_row():
    X, Z = oracle.make_rows("normal", 20_000, 17, 33)
    Z[0] = 1e100
    assert_equals_definition(X, Z, 600)


@settings(max_examples=15)
@given(seeds, ks, st.sampled_from(list(oracle.ALGORITHMS)), st.sampled_from([2, 50]))
def test_duplicate_rows(seed, k, metric, class_count):
    X, Z = oracle.make_rows(["duplicates", "half duplicates"][seed % 2], 1100, 5, 12, seed)
    with assert_called(DistinctRows, "expand_groups") as spy:
        assert_equals_definition(X, Z, k, metric, class_count)
    assert all(call.args[0].has_groups for call in spy.call_args_list)


@pytest.mark.parametrize(
    ("metric", "algorithm"), [*oracle.EXACT_SEARCHES[:4], ("cosine", "inverted")]
)
def test_every_algorithm_searches_20000_duplicates_as_one_row(metric, algorithm):
    X = np.vstack([np.ones((20_000, 2)), [[1, 3]]])
    model = KNNClassifier(3, metric=metric, algorithm=algorithm).fit(X, np.arange(20_001) % 4 == 1)
    with assert_called(Metric, "compute_pair_distances") as spy:
        rows = model.kneighbors(return_distance=False)
    assert sum(len(call.args[-1]) for call in spy.call_args_list) < 20 * len(X)
    assert rows[[0, 2, -2, -1]].tolist() == [[1, 2, 3], [0, 1, 3], [0, 1, 2], [0, 1, 2]]


@pytest.mark.parametrize("metric", oracle.SPARSE_METRICS)
@settings(max_examples=8)
@given(seeds, ks, st.sampled_from([*oracle.DATA_KINDS, "timestamp"]))
def test_sparse_tables(metric, seed, k, kind):
    rng = np.random.default_rng(seed)
    rows = np.vstack(oracle.make_rows(kind.replace("timestamp", "normal"), 1010, 9, 9, seed))
    rows *= rng.random(rows.shape) < 0.4
    if kind == "timestamp":
        rows[:, 4] = 1.7e9 + rng.integers(9, size=len(rows))
    rows = sparse.csr_array(rows)
    with assert_called(TableSearch, "search"):
        assert_equals_definition(rows[:1010], rows[1005:], k, metric, p=3)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "hamming", "jaccard"])
@settings(max_examples=8)
@given(seeds, ks, st.booleans(), st.sampled_from([1, 0.1]), st.sampled_from([3, 200]))
def test_merged_ties_in_one_hot_rows(metric, seed, k, is_dense, scale, class_count):
    rows = scale * make_one_hot(np.random.default_rng(seed), 1010, 60)
    X, Z = sparse.hstack([rows[:1005], sparse.csr_array((1005, 180))], "csr"), rows[1000:]
    Z = sparse.vstack([sparse.hstack(pair) for pair in [(Z, 0 * Z), (0 * Z, Z)]], "csr")  # unseen
    X, Z = (X.toarray(), Z[4::5].toarray()) if is_dense else (X, Z)
    with assert_called(TableSearch, "append_ties"):
        assert_equals_definition(X, Z, k, metric, class_count, weights="distance")


@pytest.mark.parametrize(
    ("n", "d", "k", "is_sparse"),
    [(1100, 3, 9, False), (1100, 9, 9, True), (200, 150, 40, False), (2600, 280, 60, False)],
)
def test_a_weight_function_gets_the_definitions_digits(n, d, k, is_sparse):
    X, Z = oracle.make_rows("normal", n, d, 40)
    X, seen = sparse.csr_array(X) if is_sparse else X, []

    def record_distances(distances):
        seen.append(distances)
        return np.ones_like(distances)

    model = KNNClassifier(k, weights=record_distances).fit(X, np.arange(n) % 3)
    model.predict(Z)
    with enabled.set(False):
        assert_array_equal(seen[0], model.fit(X, np.arange(n) % 3).kneighbors(Z)[0])


@settings(max_examples=15)
@given(seeds, ks, st.sampled_from(["chebyshev", "nan_euclidean"]), st.booleans())
def test_merged_ties_in_binary_rows(seed, k, metric, has_duplicates):
    rng = np.random.default_rng(seed)
    X, Z = (rng.integers(2, size=(n, 18)).astype(float) for n in (1500, 8))
    X[: 200 * has_duplicates] = X[0]
    Z[::2] = np.nan if metric == "nan_euclidean" else X[:4]
    with assert_called(TableSearch, "append_ties"):
        assert_equals_definition(X, Z, k, metric, weights=lambda d: 1 / (1 + d).cumsum(axis=1))


@pytest.mark.parametrize("metric", oracle.ALGORITHMS)
@settings(max_examples=12)
@given(seeds, st.sampled_from(oracle.DATA_KINDS), st.booleans())
def test_pairwise_distances(metric, seed, kind, is_sparse):
    X, Z = oracle.make_rows(kind, 1010, 6, 30, seed)
    if metric == "nan_euclidean":
        X[::3, 0] = Z[::2, 1:] = np.nan
    X = sparse.csr_array(X) if is_sparse and metric in oracle.SPARSE_METRICS else X
    with assert_called(distance_bounds, "make_approximator"):
        table = pairwise_distances(Z, X, metric, p=3)
    with enabled.set(False):
        assert_allclose(table, pairwise_distances(Z, X, metric, p=3), rtol=1e-11, atol=0)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_distances_within_one_table_are_symmetric_with_a_zero_diagonal(metric):
    X = np.random.default_rng(0).normal(size=(700, 6))
    table = pairwise_distances(X, metric=metric)
    with enabled.set(False):
        assert_allclose(table, pairwise_distances(X, metric=metric), rtol=1e-11)
    assert_array_equal(table, table.T)
    assert not table.diagonal().any()


@pytest.mark.parametrize(("metric", "d"), [("euclidean", 3), ("euclidean", 40), ("manhattan", 40)])
def test_n_jobs_and_pickling_change_nothing(metric, d):
    X, Z = oracle.make_rows("tenths", 3000, d, 4500 if d == 3 else 1000)
    model = KNNClassifier(4, metric=metric, n_jobs=1).fit(X, np.arange(3000) % 3)
    expected = model.predict_proba(Z)
    with assert_called(threading.Thread, "start"):
        votes = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2).predict_proba(Z)
    assert_allclose(votes, expected, rtol=1e-14)


def test_an_interrupt_cancels_the_batches_that_have_not_started():
    started = []
    with pytest.raises(KeyboardInterrupt):
        for _ in map_in_threads(started.append, range(1000), n_jobs=2):
            raise KeyboardInterrupt
    assert len(started) <= 5
    threads = map_in_threads(lambda _: threading.current_thread(), range(4), n_jobs=2)
    assert threading.current_thread() not in list(threads)  # the lock was released


def test_an_interrupted_shutdown_still_releases_the_threads():
    with (
        patch.object(ThreadPoolExecutor, "shutdown", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        list(map_in_threads(abs, range(4), n_jobs=2))
    threads = map_in_threads(lambda _: threading.current_thread(), range(4), n_jobs=2)
    assert threading.current_thread() not in list(threads)


def test_queries_with_no_known_word_measure_only_k_rows():
    X = make_one_hot(np.random.default_rng(0), 5000, 500)
    model = KNNClassifier(5, metric="cosine").fit(X, np.arange(5000) % 4 == 0)
    with assert_called(Metric, "compute_pair_distances") as spy:
        assert_allclose(model.predict_proba(sparse.csr_array((50, 1500)))[:, 1], 0.25)
    assert sum(len(call.args[-1]) for call in spy.call_args_list) <= 50 * 6


def measure_peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_predict_takes_no_memory_for_queries_times_classes():
    X, Z = oracle.make_rows("normal", 4000, 3, 4000)
    model = KNNClassifier().fit(X, np.arange(4000) % 2000)
    assert measure_peak_bytes(lambda: model.predict(Z)) < 4000 * 2000


def test_memory_follows_the_nonzeros_of_wide_sparse_rows():
    X = make_one_hot(np.random.default_rng(0), 200, 2**20 // 3)
    model = KNNClassifier(2, tie_break="random", random_state=0).fit(X, np.arange(200) % 2)
    for function in (
        lambda: model.explain(X[[0]]),
        lambda: model.predict(X[:5]),
        lambda: LSHIndex(X),
    ):
        assert measure_peak_bytes(function) < 8 * 2**20  # one float for each column
    assert LSHIndex(X).query(X[:5])[1].ravel().tolist() == [0, 1, 2, 3, 4]
