"""Type a message and see each word's evidence. assets/message.js redraws it on input."""

import functools
import re
import sys
from collections import Counter

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer

from knnb import ComplementNaiveBayes, MultinomialNaiveBayes
from knnb.viz.markup import format_percent
from knnb.viz.scripted import ScriptedExplorer
from knnb.viz.text_box import CountModel, Examples, check_estimators, make_text_data

MAX_MESSAGE_LENGTH = 100_000  # characters in a message
MAX_WORD_COUNT = 12  # words that get a bar, and ignored words that are named
# message.js splits text as CountVectorizer does when these options have their defaults.
FIXED_OPTIONS = ("analyzer", "ngram_range", "token_pattern", "tokenizer")


def type_message(
    vectorizer: CountVectorizer, model: CountModel, message: str, examples: Examples = None
) -> ScriptedExplorer:
    """Make an explorer that shows the evidence in whatever message the reader types.

    Args:
        vectorizer: A fitted ``CountVectorizer`` of single words, by the default ``token_pattern``.
        model: A multinomial or complement model of two classes, fitted on the vectorizer's counts.
        message: The text to start with, of up to 100,000 characters.
        examples: For each button, its label and the message that it fills in.

    >>> vectorizer = CountVectorizer()
    >>> counts = vectorizer.fit_transform(["free prize", "lunch today"])
    >>> model = MultinomialNaiveBayes().fit(counts, ["spam", "ham"])
    >>> "the model says spam" in type_message(vectorizer, model, "A free prize!").markup
    True
    """
    required = {name: getattr(CountVectorizer(), name) for name in FIXED_OPTIONS}
    check_estimators(vectorizer, model, [MultinomialNaiveBayes, ComplementNaiveBayes], **required)
    if len(model.classes_) != 2:
        raise ValueError(f"Signed bars compare two classes; the model has {len(model.classes_)}.")
    data = make_text_data("message", message, examples, MAX_MESSAGE_LENGTH)

    # The log-odds of the second class are prior + weights · counts.
    logs, log_priors = model.feature_log_prob_, model._get_log_prior()
    prior, weights = float(log_priors[1] - log_priors[0]), logs[1] - logs[0]
    stop_words = vectorizer.get_stop_words() or ()
    pairs = vectorizer.vocabulary_.items()
    evidence = {str(word): float(weights[j]) for word, j in pairs if word not in stop_words}
    names = [str(name) for name in model.classes_]
    scale = float(np.abs(weights).max()) or 1.0
    # Evidence that cancels exactly leaves the class that an empty message gets.
    tie_class = int(model.predict(np.zeros((1, len(weights))))[0] == model.classes_[1])
    data |= {
        "evidence": list(evidence.items()),  # pairs, since "__proto__" is special in JavaScript
        "prior": prior,
        "names": names,
        "tieClass": tie_class,
        "scale": scale,
        "wordCharacters": _get_word_character_ranges(),
        "lowercase": bool(vectorizer.lowercase),
        "binary": bool(vectorizer.binary),
        "maxWordCount": MAX_WORD_COUNT,
    }
    # Stop words are split off like any others, so that they can be shown as ignored.
    words = vectorizer.build_tokenizer()(vectorizer.build_preprocessor()(message))
    counts = Counter(dict.fromkeys(words, 1) if vectorizer.binary else words)
    known = {word: n for word, n in counts.items() if word in evidence}
    terms = {word: n * evidence[word] for word, n in known.items()}
    total, word_count = prior + sum(terms.values()), sum(known.values())
    label, probability = f"P({names[1]})", format_percent(expit(total), "= ")
    rows = _list_bars(prior, terms, known, scale)
    rows += [("total", "total", _format_signed(total), None)]
    rows += [("chance", label, probability, expit(total))]
    caption = (
        f"The prior and {word_count} known word{'s' * (word_count != 1)} add up to "
        f"{_format_signed(total)}, so the model says {names[total > 0 if total else tie_class]}: "
        f"{label} {probability}."
    )
    ignored = [word for word in counts if word not in evidence]
    return ScriptedExplorer("message", caption, data, rows=rows, ignored=ignored)


@functools.cache
def _get_word_character_ranges() -> str:
    """Return Python's word characters as JavaScript ranges; a browser's tables may differ."""
    runs = re.finditer(r"\w+", "".join(map(chr, range(sys.maxunicode + 1))))
    return "".join(f"\\u{{{run.start():x}}}-\\u{{{run.end() - 1:x}}}" for run in runs)


def _list_bars(prior: float, terms: dict, counts: dict, scale: float) -> list[tuple]:
    """Return each bar's kind, label, formatted value and signed share of the track."""
    strongest = set(sorted(terms, key=lambda word: -abs(terms[word]))[:MAX_WORD_COUNT])
    bars = [("prior", "the prior", prior)]
    for word, n in counts.items():
        if word in strongest:
            bars.append(("word", word if n == 1 else f"{word} ×{n}", terms[word]))
    if rest := [term for word, term in terms.items() if word not in strongest]:
        bars.append(("rest", f"{len(rest)} more", sum(rest)))
    scale = max(scale, *(abs(term) for _, _, term in bars))
    return [(kind, label, _format_signed(term), term / scale) for kind, label, term in bars]


def _format_signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'}{abs(value):.2f}"
