"""Naive Bayes against scikit-learn. ``KNNB_REVISION`` adds a git revision's ratios."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from types import ModuleType

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn import naive_bayes
from sklearn.base import BaseEstimator
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from benchmarks.workloads import Table
from knnb.datasets import load_sms_spam, load_votes

type Dataset = tuple[np.ndarray | sparse.csr_array | pd.Series, np.ndarray]
WORD_MODELS = ("Multinomial", "Complement", "Bernoulli")
is_close = partial(np.allclose, rtol=0, atol=1e-9)


def main() -> None:
    """Print the tables."""
    benchmark_gaussian()
    benchmark_count_models()
    benchmark_small_inputs()
    benchmark_mixed()
    benchmark_many_classes()
    benchmark_alpha_path()


def benchmark_gaussian() -> None:
    """Compare on measurements of many shapes."""
    table = Table("Gaussian naive Bayes: fit and predict_proba")
    for name, dataset in iter_gaussian_datasets():
        compare_fit_and_predict(table, "Gaussian", name, dataset)
    table.print_mean()


def benchmark_count_models() -> None:
    """Compare on sparse and dense counts, and on categories."""
    table = Table("Count-based naive Bayes: fit and predict_proba")
    datasets = {
        "SMS words": load_sms_counts(),
        "sparse": make_documents(20),
        "dense": make_counts(20_000, 100, 5),
    }
    for kind in WORD_MODELS:
        for name, dataset in datasets.items():
            compare_fit_and_predict(table, kind, f"{kind}, {name}", dataset)
    compare_fit_and_predict(table, "Categorical", "Categorical, votes", load_encoded_votes())
    compare_fit_and_predict(table, "Categorical", "Categorical", make_counts(100_000, 20, 4))
    table.print_mean()


def benchmark_small_inputs() -> None:
    """Compare where fixed overhead dominates."""
    table = Table("Naive Bayes: tiny inputs, and one query to a fitted model")
    real = {"Gaussian": load_breast_cancer(return_X_y=True), "Categorical": load_encoded_votes()}
    for kind, (X, y) in (real | dict.fromkeys(WORD_MODELS, load_sms_counts())).items():
        tiny = load_iris(return_X_y=True) if kind == "Gaussian" else make_counts(30, 5, 2)
        compare_fit_and_predict(table, kind, f"{kind}, tiny", tiny)
        name = f"{kind}, one query of {X.shape[1]:,} features"
        compare_fitted(table, kind, name, (X, y), methodcaller("predict_proba", X[:1]))
    table.print_mean()


def benchmark_mixed() -> None:
    """Compare the mixed model with scikit-learn's Gaussian and categorical models, summed."""
    table = Table("Mixed naive Bayes: fit and predict_proba, 100,000 × 31")
    X, y = make_clusters(100_000, 31, 4)
    for numeric_count, dtype in (30, str), (16, str), (1, str), (16, int):
        numbers = pd.DataFrame(X[:, :numeric_count]).add_prefix("x")
        categories = pd.DataFrame(np.abs(X[:, numeric_count:]).round().astype(int)).add_prefix("c")
        compare_mixed(table, numbers, categories.astype(dtype), y, dtype is str)


def compare_mixed(
    table: Table, numbers: pd.DataFrame, categories: pd.DataFrame, y: np.ndarray, is_text: bool
) -> None:
    """Time one dataset. scikit-learn has to encode categories that are text, as knnb does."""
    X = numbers.join(categories)

    def run(package: ModuleType) -> np.ndarray:
        model = package.MixedNaiveBayes(categorical_features=list(categories), var_smoothing=0)
        return model.fit(X, y).predict_proba(X)

    def run_peer() -> np.ndarray:
        codes = OrdinalEncoder(dtype=int).fit_transform(categories) if is_text else categories
        gaussian = naive_bayes.GaussianNB(var_smoothing=0).fit(numbers, y)
        categorical = naive_bayes.CategoricalNB(fit_prior=False).fit(codes, y)
        scores = gaussian.predict_joint_log_proba(numbers)
        return softmax(scores + categorical.predict_joint_log_proba(codes), axis=1)

    name = f"{numbers.shape[1]} numeric, {categories.shape[1]} {'text' if is_text else 'coded'}"
    table.compare(name, run, run_peer, is_close)


def benchmark_many_classes() -> None:
    """Compare ``predict`` where the scores of all rows would take 320 MB."""
    table = Table("Gaussian naive Bayes: predict, 20,000 × 3, 2,000 classes")
    X, y = make_clusters(20_000, 3, 2_000)
    is_usable = np.bincount(y)[y] > 1  # the two models treat a class of one row differently
    dataset = X[is_usable], y[is_usable]
    compare_fitted(table, "Gaussian", "Noise", dataset, methodcaller("predict", X))


def benchmark_alpha_path() -> None:
    """Compare ``alpha_path`` with a grid search over scikit-learn's model."""
    table, words = Table("alpha_path: 20 values, 5 folds", "GridSearchCV"), load_sms_counts()
    for kind in WORD_MODELS:
        compare_alpha_path(table, kind, "SMS words", words)
    compare_alpha_path(table, "Multinomial", "SMS words, log loss", words, scoring="neg_log_loss")
    compare_alpha_path(table, "Categorical", "votes", load_encoded_votes())
    sms = load_sms_spam()[:1000]
    messages = sms["text"], sms["label"].to_numpy()
    compare_alpha_path(table, "Multinomial", "1,000 raw messages", messages, CountVectorizer())


def make_model(package: ModuleType, kind: str) -> BaseEstimator:
    """Return knnb's model or scikit-learn's, set to give the same answers."""
    options = {"var_smoothing": 0} if kind == "Gaussian" else {}  # the two smooth differently
    return getattr(package, kind + ("NB" if package is naive_bayes else "NaiveBayes"))(**options)


def compare_fit_and_predict(table: Table, kind: str, name: str, dataset: Dataset) -> None:
    """Time learning from a dataset and scoring all of its rows."""
    X, y = dataset

    def run(package: ModuleType) -> np.ndarray:
        return make_model(package, kind).fit(X, y).predict_proba(X)

    name = f"{name}: {X.shape[0]:,} × {X.shape[1]:,}, {len(set(y))} classes"
    table.compare(name, run, partial(run, naive_bayes), is_close)


def compare_fitted(
    table: Table, kind: str, name: str, dataset: Dataset, call: Callable[..., np.ndarray]
) -> None:
    """Time ``call(fitted model)``."""
    models = {p: make_model(p, kind).fit(*dataset) for p in [naive_bayes, *table.packages]}
    table.compare(name, lambda p: call(models[p]), partial(call, models[naive_bayes]), is_close)


def compare_alpha_path(
    table: Table,
    kind: str,
    name: str,
    dataset: Dataset,
    transformer: BaseEstimator | None = None,
    scoring: str | None = None,
) -> None:
    """Time scoring every α on every fold."""
    alphas = np.logspace(-2, 1, 20)

    def make_estimator(package: ModuleType) -> BaseEstimator:
        model = make_model(package, kind)
        return model if transformer is None else make_pipeline(transformer, model)

    def run(package: ModuleType) -> np.ndarray:
        return package.alpha_path(make_estimator(package), *dataset, alphas, scoring=scoring)

    def run_grid_search() -> np.ndarray:
        peer = make_estimator(naive_bayes)
        parameter = next(key for key in peer.get_params() if key.split("__")[-1] == "alpha")
        search = GridSearchCV(peer, {parameter: alphas}, scoring=scoring, refit=False).fit(*dataset)
        return np.transpose([search.cv_results_[f"split{i}_test_score"] for i in range(5)])

    table.compare(f"{kind}, {name}", run, run_grid_search, is_close)


def iter_gaussian_datasets() -> Iterator[tuple[str, Dataset]]:
    """Yield plain, offset, tied and far-apart tables."""
    for shape in [(2_000, 64, 10), (500_000, 2, 2), (100_000, 50, 2), (10_000, 784, 10)]:
        yield "Noise", make_clusters(*shape)
    yield "Many classes", make_clusters(30_000, 40, 40)
    yield "Wide", make_clusters(400, 4_000, 3)
    X, y = make_clusters(150_000, 16, 4)
    yield "Offset by 1,000", (X + 1000, y)  # much further, and scikit-learn itself is 1e-9 off
    yield "Tied values", (X.round(), y)
    yield "Tight classes far apart", make_clusters(100_000, 24, 6, spread=1e4)
    yield "Breast cancer", load_breast_cancer(return_X_y=True)


def make_clusters(n: int, d: int, classes: int, spread: float = 0.3) -> Dataset:
    """Gaussian classes whose centers are about ``spread`` apart in each column."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    return rng.normal(size=(n, d)) + rng.normal(0, spread, (classes, d))[y], y


def make_counts(n: int, d: int, classes: int) -> Dataset:
    """Small integers, as floats."""
    X, y = make_clusters(n, d, classes)
    return np.abs(X).round(), y


def make_documents(classes: int, n: int = 20_000, length: int = 100, V: int = 50_000) -> Dataset:
    """Sparse counts of synthetic documents, in which a few words are very common."""
    rng = np.random.default_rng(0)
    cells = (np.arange(n).repeat(length), rng.zipf(1.2, n * length) % V)
    return sparse.csr_array((np.ones(n * length), cells), (n, V)), rng.integers(classes, size=n)


def load_sms_counts() -> Dataset:
    """The word counts of the bundled messages."""
    sms = load_sms_spam()
    return CountVectorizer().fit_transform(sms["text"]), sms["label"].to_numpy()


def load_encoded_votes() -> Dataset:
    """The bundled votes, numbered as scikit-learn needs them."""
    table = load_votes()
    party = table.pop("party").to_numpy()
    return OrdinalEncoder(dtype=int).fit_transform(table), party


if __name__ == "__main__":
    main()
