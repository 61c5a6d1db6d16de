"""Every other default path of kNN, against scikit-learn. None should be slower."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.workloads import Table, Workload
from knnb.datasets import load_sms_spam

CASES = [
    ("euclidean", Workload("Gaussian", 20, 2, 5, 3)),
    ("euclidean", Workload("Gaussian", 150, 4, 50, 5)),
    ("euclidean", Workload("Gaussian", 250, 4, 83, 5)),
    ("euclidean", Workload("Gaussian", 333, 4, 333, 5)),
    ("euclidean", Workload("Gaussian", 100, 2, 1_000, 5)),
    ("euclidean", Workload("Gaussian", 300, 30, 50, 5)),
    ("euclidean", Workload("Gaussian", 430, 30, 140, 5)),
    ("euclidean", Workload("Gaussian", 1_400, 64, 400, 5)),
    ("euclidean", Workload("Gaussian", 9_000, 200, 100, 5)),
    ("euclidean", Workload("Gaussian", 30_000, 200, 10, 5)),
    ("euclidean", Workload("Gaussian", 20_000, 32, 2_000, 100)),
    ("euclidean", Workload("Gaussian", 7_000, 500, 1_200, 100)),
    ("euclidean", Workload("Gaussian", 250, 750, 1_500, 80)),
    ("euclidean", Workload("Gaussian", 200_000, 3, 20_000, 5)),
    ("euclidean", Workload("Gaussian", 50_000, 8, 5_000, 5)),
    ("euclidean", Workload("clustered", 50_000, 12, 5_000, 5)),
    ("euclidean", Workload("near a plane", 100_000, 12, 20_000, 5)),
    ("euclidean", Workload("duplicates", 50_000, 20, 2_000, 5)),
    ("euclidean", Workload("binary", 20_000, 6, 2_000, 5)),
    ("euclidean", Workload("far clusters", 3_000, 30, 500, 5)),
    ("euclidean", Workload("binary", 750, 290, 450, 21)),
    ("manhattan", Workload("Gaussian", 20_000, 32, 1_000, 5)),
    ("manhattan", Workload("Gaussian", 50_000, 4, 5_000, 5)),
    ("chebyshev", Workload("Gaussian", 20_000, 32, 1_000, 5)),
    ("minkowski", Workload("Gaussian", 5_000, 32, 300, 5)),
    ("hamming", Workload("binary", 10_000, 40, 500, 5)),
    ("mahalanobis", Workload("Gaussian", 5_000, 16, 500, 5)),
    ("nan_euclidean", Workload("missing", 10_000, 20, 1_000, 5)),
]


def main() -> None:
    table = Table("Other kNN paths: fit and predict_proba")
    for metric, workload in CASES:
        dataset = workload.make_dataset()
        options: dict = {"metric": metric, "n_neighbors": workload.k}
        if metric == "minkowski":
            metric, options["p"] = "minkowski p = 3", 3
        if metric == "mahalanobis":
            options["metric_params"] = {"VI": np.linalg.inv(np.cov(dataset[0].T))}
        table.compare_classifiers(f"{metric}, {workload}", dataset, **options)

    X, y, Z = (workload := Workload("Gaussian", 5_000, 300, 2_000)).make_dataset()
    table.compare_classifiers(f"DataFrames, {workload}", (pd.DataFrame(X), y, pd.DataFrame(Z)))

    X, y, _ = Workload("Gaussian", 300, 2, 1).make_dataset()
    grid = np.stack(np.meshgrid(*[np.linspace(-3, 3, 300)] * 2), axis=-1).reshape(-1, 2)
    for k in (1, 15):
        table.compare_classifiers(f"300 × 300 decision grid, k = {k}", (X, y, grid), n_neighbors=k)

    for n, d in ((1_000, 4), (1_000, 30), (100_000, 64)):
        name = f"one query on a fitted model, {n:,} × {d}"
        table.compare_classifiers(name, Workload("Gaussian", n, d, 1).make_dataset(), fit=False)

    sms = load_sms_spam()
    messages, labels = sms["text"].tolist(), sms["label"].to_numpy(dtype=str)
    for metric in ("cosine", "euclidean", "manhattan"):
        vectorizer = TfidfVectorizer() if metric == "cosine" else CountVectorizer()
        X, Z = vectorizer.fit_transform(messages[:4000]), vectorizer.transform(messages[4000:])
        name = f"{metric}, SMS messages, sparse {X.shape[0]:,} × {X.shape[1]:,}"
        table.compare_classifiers(name, (X, labels[:4000], Z), metric=metric)
