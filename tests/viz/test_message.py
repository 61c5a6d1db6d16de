"""The message explorer's initial state and input validation."""

import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from knnb import BernoulliNaiveBayes, ComplementNaiveBayes, MultinomialNaiveBayes
from knnb.viz import type_message
from tools.book.prerender import inline_script

TEXTS = ["free free free prize prize prize", "free lunch lunch lunch today today"]


def fit_estimators(vectorizer=None, model=None, labels=("spam", "ham")):
    vectorizer, model = vectorizer or CountVectorizer(), model or MultinomialNaiveBayes()
    return vectorizer, model.fit(vectorizer.fit_transform(TEXTS), list(labels))


def parse_rows(explorer):
    return re.findall(r"<bdi>(.*?)</bdi>.*?<b>(.*?)</b>", unescape(explorer.markup))


def test_the_initial_state_matches_the_manual_calculation():
    explorer = type_message(*fit_estimators(), "Free today, Zed?")
    assert parse_rows(explorer) == [
        ("the prior", "+0.00"),
        ("free", "+0.69"),  # log(0.4 / 0.2)
        ("today", "−1.10"),  # log(0.1 / 0.3)
        ("total", "−0.41"),
        ("P(spam)", "= 40.0%"),
    ]
    assert "ignored: <s>zed</s>" in explorer.markup
    assert "the model says ham" in explorer.markup


@given(
    words=st.lists(st.sampled_from(["free", "PRIZE", "lunch", "today", "new", "a"]), max_size=30),
    model_class=st.sampled_from([MultinomialNaiveBayes, ComplementNaiveBayes]),
    binary=st.booleans(),
    prior=st.sampled_from([None, [0.9, 0.1]]),
)
def test_the_total_is_the_models_log_odds(words, model_class, binary, prior):
    vectorizer, model = fit_estimators(
        CountVectorizer(binary=binary), model_class(class_prior=prior)
    )
    message = " ".join(words)
    ham, spam = model.predict_joint_log_proba(vectorizer.transform([message]))[0]
    total = dict(parse_rows(type_message(vectorizer, model, message)))["total"]
    assert float(total.replace("−", "-")) == pytest.approx(spam - ham, abs=0.0051)


def test_messages_labels_and_class_names_stay_text():
    markup = "</textarea></script><img src=x>"
    vectorizer, model = fit_estimators(labels=[markup + "1", markup])
    html = inline_script(type_message(vectorizer, model, markup, {markup: markup}))
    assert "<img" not in html
    assert html.count("</textarea>") == html.count("</script>") == 1


@pytest.mark.parametrize(
    "option",
    [
        {"ngram_range": (1, 2)},
        {"analyzer": "char"},
        {"token_pattern": r"\S+"},
        {"tokenizer": str.split, "token_pattern": None},
        {"preprocessor": str.upper},
        {"strip_accents": "unicode"},
    ],
)
def test_a_vectorizer_that_splits_text_another_way_is_rejected_by_option(option):
    with pytest.raises(ValueError, match=f"cannot split text as ({'|'.join(option)})="):
        type_message(*fit_estimators(CountVectorizer(**option)), "free")


def test_other_vectorizers_and_models_are_rejected_with_the_cause():
    vectorizer, model = fit_estimators()
    invalid_arguments = {
        "got TfidfVectorizer": fit_estimators(TfidfVectorizer()),
        "Fit it on the training text": (CountVectorizer(), model),
        "got BernoulliNaiveBayes": fit_estimators(model=BernoulliNaiveBayes()),
        "not fitted": (vectorizer, MultinomialNaiveBayes()),
        "the model has 3": (vectorizer, MultinomialNaiveBayes().fit(np.eye(3, 4), [0, 1, 2])),
        "4 features and vectorizer has 2": (CountVectorizer().fit(["two words"]), model),
        "alpha > 0": fit_estimators(model=MultinomialNaiveBayes(alpha=0)),
        "no prior of 0": fit_estimators(model=MultinomialNaiveBayes(class_prior=[1, 0])),
    }
    for cause, estimators in invalid_arguments.items():
        with pytest.raises(ValueError, match=cause):
            type_message(*estimators, "free")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([["free"]], "one string; got list"),
        (["free", {"Gap": None}], "one string; got NoneType"),
        (["free", ["prize"]], "map labels to messages"),
        (["a" * 100_001], "100,000 characters; got 100,001"),
    ],
)
def test_a_bad_message_is_rejected(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        type_message(*fit_estimators(), *arguments)
