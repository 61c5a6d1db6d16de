"""Type a text and see a character n-gram model rank its classes. assets/ranking.js redraws."""

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer

from knnb.bayes.multinomial import MultinomialNaiveBayes
from knnb.viz.markup import format_percent
from knnb.viz.scripted import ScriptedExplorer
from knnb.viz.text_box import Examples, check_estimators, make_text_data

MAX_TEXT_LENGTH = 10_000  # in Unicode code points
MAX_ROW_COUNT = 5


def type_text(
    vectorizer: CountVectorizer, model: MultinomialNaiveBayes, text: str, examples: Examples = None
) -> ScriptedExplorer:
    """Make an explorer that shows the five most probable classes of the text that is typed.

    Args:
        vectorizer: A fitted ``CountVectorizer`` with ``analyzer="char"`` and any ``ngram_range``.
        model: A multinomial model with ``alpha > 0``, fitted on the vectorizer's counts.
        text: The initial text, of up to 10,000 characters.
        examples: For each button, its label and the text that it fills in.

    >>> vectorizer = CountVectorizer(analyzer="char", ngram_range=(2, 2))
    >>> counts = vectorizer.fit_transform(["the hen", "een hen"])
    >>> model = MultinomialNaiveBayes().fit(counts, ["English", "Dutch"])
    >>> "English ranks first, at 66.7%" in type_text(vectorizer, model, "then").markup
    True
    """
    required = {"analyzer": "char", "binary": False, "lowercase": True}
    check_estimators(vectorizer, model, [MultinomialNaiveBayes], **required)
    data = make_text_data("text", text, examples, MAX_TEXT_LENGTH)
    names = [str(name) for name in model.classes_]
    counts = vectorizer.transform([text])
    scores = model.predict_joint_log_proba(counts)[0]
    probabilities = softmax(scores)
    order = np.argsort(-scores, kind="stable")[:MAX_ROW_COUNT]
    rows = [(names[c], probabilities[c], scores.max() - scores[c]) for c in order]
    verdict = f"{names[order[0]]} ranks first, at {format_percent(probabilities.max())}."
    caption = f"Known n-grams: {counts.sum()} of {len(vectorizer.build_analyzer()(text))}. "
    caption += verdict if counts.nnz else "Every class keeps its prior."
    data |= {"names": names, "ngramRange": list(map(int, vectorizer.ngram_range))}
    data |= {"logPriors": model.class_log_prior_.tolist()}
    data |= _encode_log_probabilities(vectorizer.get_feature_names_out(), model.feature_log_prob_)
    return ScriptedExplorer("ranking", caption, data, rows=rows)


def _encode_log_probabilities(ngram_names: np.ndarray, logs: np.ndarray) -> dict[str, object]:
    """Encode ``feature_log_prob_`` sparsely, since most n-grams occur in few classes.

    ``levels[c]`` lists the distinct values of class c in ascending order. Each item of ``ngrams``
    is an n-gram, then a class index and a level index for each class whose level is not 0.
    """
    pairs = [np.unique(row, return_inverse=True) for row in logs]
    columns = np.transpose([indices for _, indices in pairs])
    ngrams = []
    for ngram, column in zip(ngram_names, columns, strict=True):
        classes = np.flatnonzero(column)
        ngrams.append([ngram, *np.column_stack([classes, column[classes]]).ravel().tolist()])
    return {"levels": [values.tolist() for values, _ in pairs], "ngrams": ngrams}
