"""The message explorer in a browser, compared with CountVectorizer and knnb."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import train_test_split

from knnb import ComplementNaiveBayes, MultinomialNaiveBayes
from knnb.datasets import load_sms_spam
from knnb.viz import type_message
from knnb.viz.style import ASSETS
from tests.site.built import find_pages_containing
from tools.book.prerender import inline_script

EDGE_CASES = [
    "",
    "a I ? !!",
    "FREE free Free! the prior total",
    "Café CAFÉ cafe\u0301 naïve Straße STRASSE İstanbul ǅungla ﬁn",
    "ΟΔΟΣ ΟΔΟΣ. ΟΔΟΣ'Α Привет мир 免费奖品 中 नमस्ते दुनिया مرحبا שלום",
    "150p 3.50 £1,000 ٣٤ x² ½½ snake_case __ _ 𝐅𝐫𝐞𝐞 𠀀𠀁 𠀀",
    "win🎉cash 👩‍👩‍👧 🎉🎉 ok\u200dgo no\u00a0way line\nbreak\ttab don't it’s",
    "constructor __proto__ toString hasOwnProperty valueOf",
    "</textarea></script><img src=x onerror=alert(1)> &amp; <b>free</b>",
    r"$5 and $10, $$x^2$$ \(y\) $& $1 ${data}",
    "long" * 300,
]
SET_TEXT = """(root, text) => {
  const box = root.querySelector("textarea");
  box.value = text;
  box.dispatchEvent(new Event("input"));
}"""
READ_STATE = """(root) => {
  const texts = (selector) => [...root.querySelectorAll(selector)].map((e) => e.textContent);
  const bars = [...root.querySelectorAll(".knnb-row:not(.knnb-total, .knnb-chance)")];
  return {
    bars: bars.map((row) => [row.firstChild.textContent, row.lastChild.textContent]),
    total: texts(".knnb-total b")[0],
    chance: texts(".knnb-chance b")[0],
    ignored: texts("s"),
    caption: texts("figcaption")[0],
    markup: root.querySelector(".knnb-rows").innerHTML,
  };
}"""


@pytest.fixture(scope="module")
def sms():
    table = load_sms_spam()
    return train_test_split(table["text"], table["label"], stratify=table["label"], random_state=0)


def fit_estimators(texts, labels, model_class=MultinomialNaiveBayes, **options):
    vectorizer = CountVectorizer(**options)
    return vectorizer, model_class().fit(vectorizer.fit_transform(texts), labels)


@pytest.fixture(scope="module")
def spam_filter(sms):
    return fit_estimators(sms[0], sms[2])


@pytest.fixture(scope="module")
def show_explorer(browser):
    """Return a function that renders an explorer at 390 px. A script error fails the tests."""
    page, errors = browser.new_page(viewport={"width": 390, "height": 900}), []
    page.on("pageerror", lambda error: errors.append(error))
    css = "".join((ASSETS / name).read_text("utf-8") for name in ("explorer.css", "message.css"))

    def show_explorer(explorer):
        page.set_content(f"<!doctype html><style>{css}</style>{inline_script(explorer)}")
        return page.locator(".knnb-ready")

    yield show_explorer
    page.close()
    assert not errors


def parse_number(text):
    return float(text.replace("−", "-").strip("=<>% "))


def assert_matches_model(root, vectorizer, model, message):
    """Type a message, and compare the displayed values with the model's."""
    root.evaluate(SET_TEXT, message)
    actual, counts = root.evaluate(READ_STATE), vectorizer.transform([message])
    table = model.explain(counts, vectorizer.get_feature_names_out())
    prior, *terms = table["spam"] - table["ham"]
    evidence = dict(zip(table.index[1:], terms, strict=True))
    assert parse_number(actual["total"]) == pytest.approx(prior + sum(terms), abs=0.0051)
    assert parse_number(actual["bars"][0][1]) == pytest.approx(prior, abs=0.0051)
    assert len(actual["bars"]) == 1 + min(len(evidence), 13)
    for name, value in actual["bars"][1:]:
        expected = sum(evidence.values()) if " more" in name else evidence.pop(name.split(" ×")[0])
        assert parse_number(value) == pytest.approx(expected, abs=0.0051)
    percent = 100 * model.predict_proba(counts)[0, 1]
    assert parse_number(actual["chance"]) == pytest.approx(np.clip(percent, 0.1, 99.9), abs=0.051)
    assert f"says {model.predict(counts)[0]}:" in actual["caption"]
    words = dict.fromkeys(CountVectorizer(lowercase=vectorizer.lowercase).build_analyzer()(message))
    assert actual["ignored"] == [word for word in words if word not in table.index[1:]][:12]
    return actual


def test_real_and_unusual_messages_show_the_models_evidence(show_explorer, sms, spam_filter):
    root = show_explorer(type_message(*spam_filter, "Hello"))
    for message in [*sms[1][:40], *EDGE_CASES, " ".join(sms[1])[:100_000]]:
        assert_matches_model(root, *spam_filter, message)
        assert root.locator("img, script, .knnb-rows b b").count() == 0
        assert root.page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lowercase": False},
        {"binary": True, "model_class": ComplementNaiveBayes},
        {"stop_words": "english", "vocabulary": ["the", "free", "__proto__", "café"]},
    ],
)
def test_unusual_words_in_the_vocabulary_are_found_and_python_draws_the_same(
    show_explorer, options
):
    estimators = fit_estimators(
        EDGE_CASES, ["ham", "spam", "spam"] * 3 + ["ham", "spam"], **options
    )
    for message in [*EDGE_CASES, " ".join(EDGE_CASES)]:
        root = show_explorer(type_message(*estimators, message))
        assert root.locator("textarea").input_value() == message
        assert root.evaluate(READ_STATE) == assert_matches_model(root, *estimators, message)


def test_any_text_is_split_as_countvectorizer_splits_it(show_explorer):
    estimators = fit_estimators(["aa ab", "ba"], ["ham", "spam"])
    root = show_explorer(type_message(*estimators, ""))

    @given(st.text(st.sampled_from("abAΣ _'.\u0301") | st.characters(codec="utf-8"), max_size=30))
    def check_text(message):
        assert_matches_model(root, *estimators, message)

    check_text()


def test_every_character_is_lowercased_and_classed_as_python_does(show_explorer):
    estimators = fit_estimators(["aa ab", "ba"], ["ham", "spam"])
    explorer = type_message(*estimators, "")
    explorer.data |= {"maxWordCount": sys.maxunicode, "maxLength": sys.maxunicode}
    root = show_explorer(explorer)
    characters = [chr(c) for c in range(32, 0x33500) if not 0xD800 <= c <= 0xDFFF]
    # In groups, to keep the words few: a character that is misread splits or changes its word.
    groups = ("x".join(characters[i : i + 50]) for i in range(0, len(characters), 50))
    message = "x x".join(groups)
    root.locator("textarea").evaluate("(box) => (box.style.display = 'none')")  # skips layout
    root.locator(".knnb-panels").evaluate("(panels) => (panels.style.display = 'none')")
    root.evaluate(SET_TEXT, message)
    assert root.evaluate(READ_STATE)["ignored"] == list(
        dict.fromkeys(estimators[0].build_analyzer()(message))
    )


def test_a_message_past_the_limit_is_rejected_and_kept(show_explorer, spam_filter):
    root = show_explorer(type_message(*spam_filter, "Hello"))
    root.evaluate(SET_TEXT, "free " * 20_001)
    assert "100,000 characters" in root.locator("figcaption").inner_text()
    assert root.locator(".knnb-row").count() == 0
    assert len(root.locator("textarea").input_value()) == 100_005
    assert_matches_model(root, *spam_filter, "x" * 100_000)


def test_keys_and_buttons_redraw_and_no_key_reaches_the_page(show_explorer, spam_filter):
    root = show_explorer(
        type_message(*spam_filter, "", {"One": "Sorry", "Two": "Claim <b>cash</b>"})
    )
    root.page.evaluate("window.keys = 0; document.addEventListener('keydown', () => keys++)")
    root.get_by_label("Type any message").press_sequentially("free lunch")
    assert [name for name, _ in root.evaluate(READ_STATE)["bars"]] == ["the prior", "free", "lunch"]
    middle = root.locator(".knnb-chance span").bounding_box()
    middle = middle["x"] + middle["width"] / 2
    free, lunch = (bar.bounding_box() for bar in root.locator(".knnb-word i").all())
    assert free["x"] == pytest.approx(middle, abs=1) == lunch["x"] + lunch["width"]
    assert min(free["width"], lunch["width"]) > 10
    root.get_by_role("button", name="Two").press("Enter")
    assert root.locator("textarea").input_value() == "Claim <b>cash</b>"
    assert root.evaluate(READ_STATE) == assert_matches_model(
        root, *spam_filter, "Claim <b>cash</b>"
    )
    assert root.page.evaluate("keys") == 0


@pytest.mark.parametrize(
    "name", [page for page in find_pages_containing("knnb-message") if "/14-" in page]
)
def test_the_lesson_shows_its_own_model_and_prints_the_message(open_page, spam_filter, name):
    page = open_page(name, width=390)
    root = page.locator(".knnb-message")
    assert root.evaluate(READ_STATE) == assert_matches_model(
        root, *spam_filter, root.locator("textarea").input_value()
    )
    for message in EDGE_CASES:
        assert_matches_model(root, *spam_filter, message)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    root.get_by_role("button").first.click()
    page.emulate_media(media="print")
    assert not root.locator("textarea").is_visible()
    assert root.locator("textarea").input_value() in root.inner_text()
