"""The ranking explorer agrees with the model, in Python and in a browser, and validates input."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from knnb import BernoulliNaiveBayes, MultinomialNaiveBayes
from knnb.datasets import load_udhr
from knnb.viz import type_text
from knnb.viz.style import ASSETS
from tools.book.prerender import inline_script

TEXTS, LABELS = ["the hen", "een hen"], ["English", "Dutch"]
STYLE_SHEET = "".join(
    (ASSETS / name).read_text("utf-8") for name in ["explorer.css", "ranking.css"]
)
SET_TEXT = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }"
READ_ROWS = "(body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent))"


def fit_estimators(texts=TEXTS, labels=LABELS, alpha=1, **options):
    vectorizer = CountVectorizer(**{"analyzer": "char", "ngram_range": (2, 2), **options})
    counts = vectorizer.fit_transform(texts)
    return vectorizer, MultinomialNaiveBayes(alpha=alpha).fit(counts, labels)


@pytest.fixture(scope="module")
def show_explorer(browser):
    """Return a function that renders an explorer on a 390 px page. Script errors fail the tests."""
    pages, errors = [], []

    def show_explorer(explorer):
        pages.append(page := browser.new_page(viewport={"width": 390, "height": 800}))
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(f"<!doctype html><style>{STYLE_SHEET}</style>{inline_script(explorer)}")
        return page

    yield show_explorer
    for page in pages:
        page.close()
    assert not errors


@pytest.fixture(scope="module")
def language_page(show_explorer):
    udhr = load_udhr().query("article < 8").iloc[3:]  # unequal priors
    estimators = fit_estimators(udhr["text"], udhr["language"], 0.1, ngram_range=(1, 3))
    return show_explorer(type_text(*estimators, "Hello")), *estimators


@given(text=st.text("abdeghinorstEÉéßİıø '.\t\n\x1c\x85\xa0\ufeffЖ🎉", max_size=40))
@example(text="")
@example(text="Wo  ist\tder \n Bahnhof?")
@example(text="İNSAN HAKLARI ΟΔΟΣ 𝐅𝐫𝐞𝐞 __proto__")
@example(text="everyone has the right " * 400)
def test_browser_matches_the_model(language_page, text):
    page, vectorizer, model = language_page
    page.locator("textarea").evaluate(SET_TEXT, text)
    counts = vectorizer.transform([text])
    scores, probabilities = model.predict_joint_log_proba(counts)[0], model.predict_proba(counts)[0]
    names, _, percents, gaps = zip(*page.locator("tbody").evaluate(READ_ROWS), strict=True)
    indices = np.searchsorted(model.classes_, names)
    np.testing.assert_allclose(scores[indices], np.sort(scores)[::-1][:5])
    np.testing.assert_allclose(np.array(gaps, float), scores.max() - scores[indices], atol=0.051)
    actual = [float(percent.strip("<> %")) for percent in percents]
    np.testing.assert_allclose(actual, np.clip(100 * probabilities[indices], 0.1, 99.9), atol=0.051)
    ngram_count = len(vectorizer.build_analyzer()(text))
    assert f"{counts.sum()} of {ngram_count}." in page.locator("figcaption").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_example_button_restores_the_initial_markup(show_explorer):
    page = show_explorer(type_text(*fit_estimators(), "then", {"Start": "then"}))
    expected = page.locator("table, figcaption").evaluate_all(
        "(all) => all.map((e) => e.innerHTML)"
    )
    assert "English ranks first, at 66.7%" in expected[1]
    page.locator("textarea").fill("zzz")
    assert "keeps its prior" in page.locator("figcaption").inner_text()
    page.locator("textarea").fill("a" * 10_001)
    assert "10,000 characters" in page.locator("figcaption").inner_text()
    assert not page.locator("table").is_visible()
    page.get_by_role("button", name="Start").click()
    actual = page.locator("table, figcaption").evaluate_all("(all) => all.map((e) => e.innerHTML)")
    assert actual == expected
    assert page.locator("table").is_visible()


def test_texts_and_class_names_are_not_parsed_as_html(show_explorer):
    markup = "</textarea></script><img src=x>"
    estimators = fit_estimators(labels=[markup, markup + "2"])
    page = show_explorer(type_text(*estimators, markup, {markup: markup + " the"}))
    assert page.locator("textarea").input_value() == markup
    page.get_by_role("button").click()
    assert page.locator("tbody th").all_text_contents() == [markup, markup + "2"]
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"analyzer": "char_wb"}, "analyzer='char'"),
        ({"binary": True}, "binary=False"),
        ({"lowercase": False}, "lowercase=True"),
        ({"strip_accents": "ascii"}, "strip_accents=None"),
        ({"alpha": 0}, "alpha > 0"),
    ],
)
def test_unsupported_parameters_are_rejected(options, message):
    with pytest.raises(ValueError, match=message):
        type_text(*fit_estimators(**options), "then")


def test_invalid_arguments_are_rejected():
    vectorizer, model = fit_estimators()
    for arguments, message in [
        ((TfidfVectorizer(), model, "a"), "got TfidfVectorizer"),
        ((vectorizer, BernoulliNaiveBayes(), "a"), "got BernoulliNaiveBayes"),
        ((fit_estimators(ngram_range=(1, 1))[0], model, "a"), "7 features"),
        ((vectorizer, model, ["a"]), "must be one string"),
        ((vectorizer, model, "a" * 10_001), "10,000 characters"),
        ((vectorizer, model, "a", ["b"]), "must map labels"),
    ]:
        with pytest.raises(ValueError, match=message):
            type_text(*arguments)
    with pytest.raises(NotFittedError):
        type_text(vectorizer, MultinomialNaiveBayes(), "a")
