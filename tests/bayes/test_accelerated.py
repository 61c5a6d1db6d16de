"""Each accelerated path equals the definition, and small inputs run the definition itself."""

import sys
import traceback
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax
from sklearn.datasets import load_iris
from threadpoolctl import threadpool_limits

import knnb
from knnb._accelerated import bayes as accelerated
from knnb._accelerated import enabled
from knnb.datasets import load_penguins
from tests.bayes.helpers import MODELS, WORD_MODELS, assert_close, make_counts, make_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 9999)
class_counts = st.sampled_from([2, 3, 5, 40])


def compute_both(model, X, y, weights, function_names):
    """Return the scores with acceleration on and off, and assert that the named paths ran."""
    reached = set()

    def record_call(name, function):
        def call_function(*args):
            if (result := function(*args)) is not None:
                reached.add(name)
            return result

        return call_function

    with pytest.MonkeyPatch.context() as patch:
        for name in function_names:
            patch.setattr(accelerated, name, record_call(name, getattr(accelerated, name)))
        with enabled.set(False):
            expected = model.fit(X, y, weights).predict_joint_log_proba(X)
        assert not reached
        with enabled.set(True):
            actual = model.fit(X, y, weights).predict_joint_log_proba(X)
    assert reached == set(function_names)
    return actual, expected


@settings(max_examples=40, deadline=None)
@given(
    seed=seeds,
    class_count=class_counts,
    column_count=st.sampled_from([4, 15]),
    separation=st.sampled_from([1, 50, 1e4, 1e9]),
    offset=st.sampled_from([0, 1.7e9]),
    missing_rate=st.sampled_from([0, 0.1]),
    order=st.sampled_from("CF"),
    batch_cells=st.sampled_from([2**10, 2**18]),
)
def test_gaussian(
    seed, class_count, column_count, separation, offset, missing_rate, order, batch_cells
):
    rng = np.random.default_rng(seed)
    y = np.arange(1200) % class_count
    means = rng.normal(size=(class_count, column_count))
    means[rng.random(class_count) < 0.3] *= separation
    X = np.asarray(offset + means[y] + rng.normal(size=(len(y), column_count)), order=order)
    X[rng.random(X.shape) < missing_rate] = np.nan
    if seed % 2:
        X[:, 1] = 7
    model, weights = knnb.GaussianNaiveBayes(var_smoothing=0), rng.uniform(0.1, 3, len(y))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(accelerated, "BATCH_CELLS", batch_cells)
        patch.setattr(accelerated, "MIN_CELLS", 0)
        paths = ["estimate_moments", "sum_log_densities"]
        assert_close(*compute_both(model, X, y, weights, paths))


@settings(max_examples=10, deadline=None)
@given(seed=seeds, class_count=class_counts)
def test_batches_of_rows(seed, class_count):
    X, y = make_counts(seed, 2**19 // class_count, 2, class_count)
    model = knnb.MultinomialNaiveBayes().fit(X, y)
    expected = softmax(model.class_log_prior_ + X @ model.feature_log_prob_.T, axis=1)
    with enabled.set(True):
        assert_close(model.predict_proba(X), expected, 1e-13)


@pytest.mark.parametrize("model", WORD_MODELS)
@settings(max_examples=10, deadline=None)
@given(seed=seeds, class_count=class_counts, alpha=st.sampled_from([0, 1]), weighted=st.booleans())
def test_word_models(model, seed, class_count, alpha, weighted):
    X, y = make_counts(seed, 500, 30, class_count)
    X[y == 1, 0] = 0
    weights = np.random.default_rng(seed).uniform(0.1, 3, len(y)) if weighted else None
    model = model(alpha=alpha)
    paths = ["sum_by_class"] if class_count > 4 else []
    actual, expected = compute_both(model, X, y, weights, paths)
    assert_close(actual, expected)
    assert_close(compute_both(model, sparse.csr_array(X), y, weights, paths)[0], expected)
    with enabled.set(True):
        assert_close(model.predict_joint_log_proba(sparse.csr_array(X[:1])), expected[:1])


@given(st.lists(st.floats().filter(lambda value: str(value) != "-0.0"), max_size=3))
def test_the_one_pass_check_accepts_exactly_the_finite_nonnegative_values(values):
    with enabled.set(True):
        is_accepted = accelerated.are_valid_counts(np.array(values))
    assert is_accepted == all(0 <= value < np.inf for value in values)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(accelerated, "BATCH_CELLS", 1)
    monkeypatch.setattr(accelerated, "MIN_CELLS", 0)
    with enabled.set(True):
        yield


@pytest.mark.parametrize("model", MODELS)
def test_the_thread_count_changes_no_digit(model, small_batches):
    X, y = make_table(model, 0, n=1500, missing_rate=0.1)
    weights = np.random.default_rng(0).integers(4, size=len(y))
    with enabled.set(False), pytest.MonkeyPatch.context() as patch:
        patch.setattr(accelerated, "BATCH_CELLS", 2**18)
        expected = model().fit(X, y, weights).predict_proba(X)
    with threadpool_limits(1):
        serial = model().fit(X, y, weights).predict_proba(X)
    with threadpool_limits(2):
        parallel = model().fit(X, y, weights).predict_proba(X)
    assert_close(serial, expected)
    np.testing.assert_array_equal(parallel, serial)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_overflow_and_underflow_are_detected_in_a_thread(unit, small_batches):
    X, y = make_table(knnb.GaussianNaiveBayes, 0, n=1500)
    expected = knnb.GaussianNaiveBayes().fit(X, y).predict_proba(X)
    with threadpool_limits(2):
        assert_close(knnb.GaussianNaiveBayes().fit(X * unit, y).predict_proba(X * unit), expected)


def test_columns_that_one_pass_cannot_estimate_fall_back_to_the_definition():
    X, y = np.random.default_rng(0).normal(size=(5000, 5)), np.arange(5000) % 2
    weights = np.where(np.arange(5000) < 4999, 1, 1e-30)
    X[-1, 0], X[::3, 1], X[:, 2], X[y == 0, 3] = 1e9, np.nan, np.nan, 0.1  # X[-1] is an origin
    model = knnb.GaussianNaiveBayes(var_smoothing=0)
    assert_close(*compute_both(model, X, y, weights, ["estimate_moments"]))
    assert_close(model.var_[1, 0], X[1:-1:2, 0].var())
    assert np.isnan(model.theta_[:, 2]).all()


@pytest.mark.parametrize("dataset", ["iris", "penguins"])
def test_predict_proba_enters_at_most_8_functions_in_3_files(dataset):
    penguins = load_penguins()
    X, y = penguins.iloc[:, 2:6], penguins["species"]
    if dataset == "iris":
        X, y = load_iris(return_X_y=True)
    model, root, entered = knnb.GaussianNaiveBayes().fit(X, y), Path(knnb.__file__).parent, set()

    def record_call(frame, event, _):
        path = Path(frame.f_code.co_filename)
        stack = (Path(caller.f_code.co_filename) for caller, _ in traceback.walk_stack(frame))
        is_entered = event == "call" and path.is_relative_to(root)
        if is_entered and not any(caller.is_relative_to(root / "_validation") for caller in stack):
            entered.add((path, frame.f_code.co_qualname))

    with enabled.set(True):
        sys.setprofile(record_call)
        try:
            model.predict_proba(X)
        finally:
            sys.setprofile(None)
    assert (root / "bayes/gaussian.py", "compute_log_density") in entered
    assert len(entered) <= 8
    assert len({path for path, _ in entered}) <= 3
