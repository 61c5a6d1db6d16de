"""The validation and the data that message.py and ranking.py share."""

from collections.abc import Mapping

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from knnb import ComplementNaiveBayes, MultinomialNaiveBayes
from knnb._validation.estimators import check_fitted

type CountModel = MultinomialNaiveBayes | ComplementNaiveBayes
type Examples = Mapping[str, str] | None


def check_estimators(
    vectorizer: CountVectorizer, model: CountModel, model_types: list[type], **required: object
) -> None:
    """Reject what a script cannot reproduce. ``required`` holds the vectorizer's fixed options."""
    if type(vectorizer) is not CountVectorizer:  # a subclass, such as TF-IDF, counts differently
        raise ValueError(f"vectorizer must be a CountVectorizer; got {type(vectorizer).__name__}.")
    required |= {"input": "content", "preprocessor": None, "strip_accents": None}
    for name, expected in required.items():
        if (actual := getattr(vectorizer, name)) != expected:
            remedy = f"Use {name}={expected!r}."
            raise ValueError(f"The browser cannot split text as {name}={actual!r} does. {remedy}")
    if not hasattr(vectorizer, "vocabulary_"):
        raise ValueError("The vectorizer has no vocabulary yet. Fit it on the training text first.")
    if type(model) not in model_types:
        names = " or ".join(model_type.__name__ for model_type in model_types)
        raise ValueError(f"model must be knnb's {names}; got {type(model).__name__}.")
    check_fitted(model)
    if model.n_features_in_ != (word_count := len(vectorizer.vocabulary_)):
        problem = f"model has {model.n_features_in_:,} features and vectorizer has {word_count:,}."
        raise ValueError(f"{problem} Fit model on this vectorizer's counts.")
    if not np.isfinite(np.append(model.feature_log_prob_, model._get_log_prior())).all():
        raise ValueError("model has a probability of 0. Use alpha > 0, and no prior of 0.")


def make_text_data(noun: str, text: str, examples: Examples, max_length: int) -> dict[str, object]:
    """Validate the initial text and the examples, and return what the text box needs."""
    examples = {} if examples is None else examples
    if not isinstance(examples, Mapping):
        raise ValueError(f"examples must map labels to {noun}s; got {type(examples).__name__}.")
    for value in [text, *examples.values()]:
        if not isinstance(value, str):
            raise ValueError(f"A {noun} must be one string; got {type(value).__name__}.")
        if len(value) > max_length:
            raise ValueError(f"A {noun} may have {max_length:,} characters; got {len(value):,}.")
    buttons = [(str(label), example) for label, example in examples.items()]
    return {"text": text, "examples": buttons, "maxLength": max_length}
