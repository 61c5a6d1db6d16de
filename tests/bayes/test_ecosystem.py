"""The models work wherever a scikit-learn classifier does."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from knnb import GaussianNaiveBayes
from tests.bayes.helpers import MODELS, assert_close, make_table


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", MODELS)
def test_check_estimator(model):
    check_estimator(model())
    check_dataframe_column_names_consistency(model.__name__, model())


@pytest.mark.parametrize("model", MODELS)
def test_pipeline_in_a_parallel_grid_search(model):
    X, y = make_table(model, 0)
    name = "alpha" if hasattr(model(), "alpha") else "var_smoothing"
    pipeline = Pipeline([("same", FunctionTransformer()), ("nb", model())])
    search = GridSearchCV(pipeline, {f"nb__{name}": [0.1, 9]}, cv=3, n_jobs=2).fit(X, y)
    alone = [cross_val_score(model(**{name: value}), X, y, cv=3).mean() for value in (0.1, 9)]
    assert_close(search.cv_results_["mean_test_score"], alone)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
@pytest.mark.parametrize("model", MODELS)
def test_calibration(model, method):
    X, y = make_table(model, 0, n=200)
    calibrated = CalibratedClassifierCV(model(), method=method, cv=2).fit(X, y)
    assert_close(calibrated.predict_proba(X).sum(axis=1), 1)
    assert calibrated.score(X, y) > np.bincount(y).max() / len(y)


@pytest.mark.parametrize("model", MODELS)
def test_a_pickled_model_continues_partial_fit(model):
    X, y = make_table(model, 0, missing_rate=0.1)
    restored = pickle.loads(pickle.dumps(model().fit(X[:30], y[:30]))).partial_fit(X[30:], y[30:])
    assert_close(restored.predict_proba(X), model().fit(X, y).predict_proba(X))


def test_import_loads_no_plotting_library():
    code = "import sys, knnb; print(sorted({'matplotlib', 'ipywidgets'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.uint64, ">f8"])
@pytest.mark.parametrize("labels", [[0, 1, 2], [100, 3, 7], [127]])
def test_many_small_integer_labels_keep_their_values_and_type(labels, dtype):
    y = np.resize(labels, 600).astype(dtype)
    model = GaussianNaiveBayes().fit(y[:, None], y)
    assert model.classes_.tolist() == sorted(labels)
    np.testing.assert_array_equal(model.predict(y[:, None]), y, strict=True)
