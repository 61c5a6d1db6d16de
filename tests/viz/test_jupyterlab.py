"""Explorers in a real JupyterLab, with a real kernel."""

import pytest
from playwright.sync_api import expect

from tests.test_kernels import ON_ITS_OWN_SOCKETS
from tools.book import jupyterlab

pytestmark = pytest.mark.xdist_group("jupyterlab")

CELLS = [
    """
from knnb.viz import Slider, explore
top = 4
explore(
    lambda ax, w: (ax.plot([0, w]), ax.set_ylim(0, top)),
    caption=lambda w: f"It rises {w} of {top}.",
    w=Slider("Slope", [1, 2, 3]),
)""",
    "top = 'a later cell reuses the name'",
    """
from knnb.viz import drag_query, flip_labels
X, y = [[0, 0], [1, 0], [0, 1], [4, 4], [4, 3]], ["bee", "bee", "bee", "wasp", "wasp"]
drag_query(X, y, k=1, ks=[1, 3], start=(0.1, 0.2))""",
    "flip_labels(X, y)",
    """
from sklearn.feature_extraction.text import CountVectorizer
from knnb import MultinomialNaiveBayes
from knnb.viz import type_message
words = CountVectorizer()
counts = words.fit_transform(["free prize", "dad made lunch"])
type_message(words, MultinomialNaiveBayes().fit(counts, ["spam", "ham"]), "prize")""",
]


@pytest.fixture(scope="module")
def lab(browser):
    with jupyterlab.run_notebook(browser, [*CELLS, ON_ITS_OWN_SOCKETS]) as page:
        yield page


def capture_screenshot(image):
    image.evaluate("(image) => image.decode()")
    return image.screenshot()


def test_a_slider_changes_the_image(lab):
    explorer = lab.locator(".knnb-live")
    expect(explorer).to_contain_text("It rises 1 of 4.")
    before = capture_screenshot(explorer.locator("img"))
    explorer.locator(".noUi-handle").press("ArrowRight")
    expect(explorer).to_contain_text("It rises 2 of 4.")
    assert capture_screenshot(explorer.locator("img")) != before


def test_the_query_moves_by_mouse_and_by_keyboard(lab):
    explorer = lab.locator(".knnb-drag.knnb-ready")
    expect(explorer.locator("figcaption")).to_contain_text("bee")
    query = explorer.locator(".knnb-query")
    query.drag_to(explorer.locator(".knnb-mark").nth(3), force=True)
    expect(explorer.locator("figcaption")).to_contain_text("wasp")
    before = query.get_attribute("transform")
    query.press("ArrowDown")
    expect(query).not_to_have_attribute("transform", before)


def test_each_scripted_explorer_keeps_its_own_styles(lab):
    for name, selector, expected_display in [
        ("drag", ".knnb-count", "grid"),
        ("flip", ".knnb-key", "flex"),
        ("message", ".knnb-row", "grid"),
    ]:
        expect(lab.locator(f".knnb-{name} {selector}").first).to_have_css(
            "display", expected_display
        )


def test_a_scripted_explorers_slider_takes_arrow_keys(lab):
    slider = lab.locator(".knnb-flip.knnb-ready [type=range]")
    slider.focus()
    for key, expected_value in [("ArrowLeft", "2"), ("ArrowLeft", "1"), ("ArrowRight", "2")]:
        lab.keyboard.press(key)
        expect(slider).to_have_value(expected_value)


def test_a_click_flips_a_label(lab):
    point = lab.locator(".knnb-flip.knnb-ready .knnb-point").first
    assert "bee" in point.get_attribute("aria-label")
    point.click()
    assert "wasp" in point.get_attribute("aria-label")


def test_typing_a_message_triggers_no_notebook_shortcut(lab):
    explorer = lab.locator(".knnb-message.knnb-ready")
    expect(explorer.locator("figcaption")).to_contain_text("says spam")
    cells = lab.locator(".jp-Cell").count()
    box = explorer.locator("textarea")
    box.clear()
    box.press_sequentially("dad made lunch a b dd x")  # the last four add, delete and cut cells
    expect(explorer.locator("figcaption")).to_contain_text("says ham")
    assert box.input_value() == "dad made lunch a b dd x"
    assert lab.locator(".jp-Cell").count() == cells
