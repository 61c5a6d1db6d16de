"""Real data sets that ship with the package, synthetic data, and a reader for your own tables."""

from knnb.datasets.generators import add_noise_features, make_gaussians, make_noisy_curve
from knnb.datasets.loaders import (
    load_ames,
    load_penguins,
    load_phrase_embeddings,
    load_sms_embeddings,
    load_sms_spam,
    load_udhr,
    load_votes,
)
from knnb.datasets.table import read_table
from knnb.datasets.typed_row import read_row

__all__ = [
    "add_noise_features", "load_ames", "load_penguins", "load_phrase_embeddings",
    "load_sms_embeddings", "load_sms_spam", "load_udhr", "load_votes", "make_gaussians",
    "make_noisy_curve", "read_row", "read_table",
]  # fmt: skip
