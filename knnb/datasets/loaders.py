"""The bundled data sets. Credits and licenses are in files/CREDITS.md."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FILES = Path(__file__).parent / "files"


def load_penguins() -> pd.DataFrame:
    """Load 344 penguins: species, island, four measurements, sex and year. NaN if missing."""
    return pd.read_csv(FILES / "penguins.csv")


def load_sms_spam(*, repeats: bool = False) -> pd.DataFrame:
    """Load text messages: a ``label`` ("ham" or "spam") and a ``text``.

    Each text appears once unless ``repeats`` is true, because a message that lands on both
    sides of a split makes a model look better than it is.

    >>> len(load_sms_spam()), len(load_sms_spam(repeats=True))
    (4905, 5324)
    """
    messages = pd.read_csv(FILES / "sms_spam.csv", na_filter=False)  # "NA" is a message
    return messages if repeats else messages.drop_duplicates("text", ignore_index=True)


def load_votes() -> pd.DataFrame:
    """Load the ``party`` and 16 votes ("y", "n", or "?" for neither) of the 1984 US House."""
    return pd.read_csv(FILES / "house_votes_84.csv")


def load_ames() -> pd.DataFrame:
    """Load 2,930 house sales in Ames, Iowa, with position, size, age and ``sale_price``."""
    return pd.read_csv(FILES / "ames.csv")


def load_sms_embeddings(*, quantized: bool = False) -> NDArray[np.float32] | NDArray[np.int8]:
    """Load an all-MiniLM-L6-v2 sentence embedding for each row of ``load_sms_spam()``.

    The rows are float32 and have unit length, so ``X @ z`` gives cosines. With ``quantized=True``
    they are the stored int8 values, in which each row's largest magnitude is 127.

    >>> load_sms_embeddings().shape
    (4905, 384)
    """
    with np.load(FILES / "sms_embeddings.npz") as arrays:
        return arrays["codes"] if quantized else _normalize_rows(arrays["codes"])


def load_phrase_embeddings() -> dict[str, NDArray[np.float32]]:
    """Load a dict from each of 26 example phrases to its unit-length embedding.

    The model is that of ``load_sms_embeddings``, so a phrase can be a query for those rows.

    >>> phrases = load_phrase_embeddings()
    >>> print(f"{phrases['movie tonight?'] @ phrases['film this evening?']:.2f}")
    0.71
    """
    with np.load(FILES / "phrase_embeddings.npz") as arrays:
        return dict(zip(arrays["phrases"].tolist(), _normalize_rows(arrays["codes"]), strict=True))


def load_udhr() -> pd.DataFrame:
    """Load the Universal Declaration of Human Rights in 20 languages that use the Latin script.

    Each row has a ``language``, an ``article`` number from 1 to 30, and that article's ``text``.
    """
    return pd.read_csv(FILES / "udhr.csv")


def _normalize_rows(codes: NDArray[np.int8]) -> NDArray[np.float32]:
    vectors = codes.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
