"""drag_query and flip_labels in a browser, by mouse, touch and keyboard, compared with knnb."""

import re

import numpy as np
import pytest

from knnb import KNNClassifier
from knnb.viz import COLORS, drag_query, flip_labels
from knnb.viz.style import ASSETS
from tests.site.built import find_pages_containing
from tools.book.prerender import inline_script

# These corners scale the SVG to 10 pixels to the unit, with the origin at (240, 152). The query
# moves in steps of 0.4, so it often lies equally far from two of these integer points.
_rng = np.random.default_rng(3)
_inner = _rng.permutation([(a, b) for a in range(-18, 19, 4) for b in range(-10, 11, 4)])[:26]
X = np.vstack([[[-21.4, -12], [21.4, 12]], _inner])
Y = _rng.integers(3, size=len(X))
NAMES = ["<b>bee</b>", "</script><img src=x onerror=alert(1)>", "$wasp$ & {points}"]
KS = [1, 2, 3, 4, 7]
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

FIND_FILLED_PATHS = """(root, [selector, pixels]) => pixels.map(([x, y]) =>
  [...root.querySelectorAll(selector)].findIndex((p) => p.isPointInFill(new DOMPoint(x, y))))"""
READ_DRAG_STATE = """(root) => {
  const all = (selector, read) => [...root.querySelectorAll(selector)].map(read);
  const { e, f } = root.querySelector(".knnb-query").transform.baseVal[0].matrix;
  return {
    star: [e, f],
    radius: Number(root.querySelector(".knnb-reach").getAttribute("r")),
    links: all(".knnb-link", (link) => link.getAttribute("d")),
    shared: all(".knnb-link", (link) => link.matches(".knnb-shared")),
    marked: all(".knnb-mark", (mark) => mark.matches(".knnb-voter")),
    votes: all(".knnb-count b", (count) => Number(count.textContent)),
    winner: all(".knnb-winner span", (name) => name.textContent),
    readings: all(".knnb-axis tspan", (reading) => Number(reading.textContent)),
    k: Number(root.querySelector(".knnb-slider b").textContent),
    caption: root.querySelector("figcaption").textContent,
  };
}"""
READ_FLIP_STATE = """(root) => {
  const all = (css, name) => [...root.querySelectorAll(css)].map((e) => e.getAttribute(name));
  return {
    tints: all(".knnb-cell", "fill"),
    fills: all(".knnb-point:not([display=none]) path", "fill"),
    edges: all(".knnb-edges", "d")[0],
    boundary: all(".knnb-boundary", "d")[0],
    caption: root.querySelector("figcaption").textContent,
  };
}"""


@pytest.fixture(scope="module")
def drag():
    return drag_query(X, Y, NAMES, ks=KS, start=(0, 0), features=["<i>across", "up"])


@pytest.fixture(scope="module")
def flip():
    return flip_labels(X, Y, NAMES, start=20)


@pytest.fixture
def show_explorer(browser):
    """Put an explorer on a long page of its own. A script error fails the test."""
    contexts, errors = [], []
    css = "".join(sheet.read_text(encoding="utf-8") for sheet in sorted(ASSETS.glob("*.css")))

    def show_explorer(explorer, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(
            f'<!doctype html><meta name="viewport" content="width=device-width"><style>{css}'
            f'</style>{inline_script(explorer)}<div style="height: 3000px"></div>'
        )
        if options.get("java_script_enabled", True):
            page.wait_for_selector(".knnb-ready")
        return page.locator("figure")

    yield show_explorer
    for context in contexts:
        context.close()
    assert not errors


def to_pixels(Z):
    return np.array(Z) * [10, -10] + [240, 152]


def to_data_units(pixels):
    return (np.array(pixels) - [240, 152]) / [10, -10]


def to_screen(root, z):
    box = root.locator(".knnb-plane").bounding_box()
    return (to_pixels(z) * box["width"] / 480 + [box["x"], box["y"]]).tolist()


def send_swipe(root, start, end):
    session = root.page.context.new_cdp_session(root.page)
    for i, (x, y) in enumerate(np.linspace(to_screen(root, start), to_screen(root, end), 8)):
        kind = "touchMove" if i else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def parse_segments(path):
    return np.array(re.findall(r"-?[\d.]+", path), float).reshape(-1, 2, 2)


def assert_drag_state(root, z, k):
    actual, model = root.evaluate(READ_DRAG_STATE), KNNClassifier(k).fit(X, Y)
    voters, winner = model.explain(z).sort_values("row"), model.predict([z])[0]
    assert (actual["k"], actual["readings"]) == (k, pytest.approx(z))
    assert to_data_units(actual["star"]) == pytest.approx(z)
    assert np.flatnonzero(actual["marked"]).tolist() == voters.row.tolist()
    assert set(np.flatnonzero(actual["shared"])) == set(voters.row[voters.vote < 0.999 / k])
    lines = to_data_units(parse_segments("".join(actual["links"])))
    assert np.allclose(lines[:, 0], z) and np.allclose(lines[:, 1], X[voters.row])
    assert actual["radius"] == pytest.approx(10 * voters.distance.max(), abs=0.06)
    assert actual["votes"] == pytest.approx(k * model.predict_proba([z])[0], abs=0.005)
    assert actual["winner"] == [NAMES[winner]] and NAMES[winner] in actual["caption"]
    return actual["caption"]


def test_dragging_with_a_mouse_shows_knnbs_answers_ties_included(show_explorer, drag):
    root, captions = show_explorer(drag), []
    queries = to_data_units(np.mgrid[8:473:12, 8:293:12].reshape(2, -1).T)
    for k_index, k in enumerate(KS):
        root.locator("input").fill(str(k_index))
        root.page.mouse.move(*to_screen(root, (10, 10)))
        root.page.mouse.down()
        for z in [(0, 0), (-4, 2), (8, -4), (2, 0), (-13.6, 7.2), (20.4, -11.2)]:
            root.page.mouse.move(*to_screen(root, z))
            captions.append(assert_drag_state(root, z, k))
        root.page.mouse.up()
        root.page.mouse.move(*to_screen(root, (0, 0)))
        assert_drag_state(root, z, k)  # it stays after the button is released
        tints = root.evaluate(FIND_FILLED_PATHS, [".knnb-region", to_pixels(queries).tolist()])
        assert tints == KNNClassifier(k).fit(X, Y).predict(queries).tolist()
    assert "tie-break" in "".join(captions) and "share a vote" in "".join(captions)


def test_keys_and_step_buttons_move_the_query_and_k(show_explorer, drag):
    root = show_explorer(drag)
    for key in ("Tab", "ArrowRight", "Shift+ArrowDown", "ArrowDown"):
        root.page.keyboard.press(key)
    assert_drag_state(root, (0.4, -2.4), 3)
    for key in ["Shift+ArrowLeft"] * 14 + ["Tab", "Enter"]:
        root.page.keyboard.press(key)
    assert_drag_state(root, (-23.2, -2.4), 2)  # stopped short of the edge
    assert root.page.evaluate("scrollY") == 0


def test_a_finger_drags_the_star_taps_to_move_it_and_scrolls_elsewhere(show_explorer, drag):
    root = show_explorer(drag, **PHONE)
    assert root.bounding_box()["width"] < 360
    send_swipe(root, (1, 1), (9, 9))
    assert_drag_state(root, (8, 8), 3)
    assert root.page.evaluate("scrollY") == 0
    for z in [(-12, -4), (-10, -4)]:  # the second tap lands within reach of the star
        root.page.touchscreen.tap(*to_screen(root, z))
        assert_drag_state(root, z, 3)
    send_swipe(root, (12, -12), (12, 12))
    root.page.wait_for_function("scrollY > 50")
    assert_drag_state(root, (-10, -4), 3)


def assert_flip_state(root, labels, point_count):
    actual, points, labels = root.evaluate(READ_FLIP_STATE), X[:point_count], labels[:point_count]
    Z = np.random.default_rng(0).uniform((-24, -15), (24, 15), (400, 2))
    model = KNNClassifier(1).fit(points, labels)
    Z = Z[np.diff(model.kneighbors(Z, 2)[0])[:, 0] > 0.03]  # paths are rounded to 0.01
    cells = root.evaluate(FIND_FILLED_PATHS, [".knnb-cell", to_pixels(Z).tolist()])
    assert cells == model.kneighbors(Z, return_distance=False)[:, 0].tolist()
    assert [actual["tints"][i] for i in cells] == [COLORS[c] for c in model.predict(Z)]

    edges, boundary = parse_segments(actual["edges"]), parse_segments(actual["boundary"])
    sides = model.kneighbors(to_data_units(edges.mean(axis=1)), 2, return_distance=False)
    is_boundary = labels[sides[:, 0]] != labels[sides[:, 1]]
    assert boundary.tolist() == edges[is_boundary].tolist()
    solid = np.flatnonzero(np.array(actual["fills"]) != "#fff")
    assert solid.tolist() == (np.unique(sides[is_boundary]).tolist() or [0])
    assert (KNNClassifier(1).fit(X[solid], labels[solid]).predict(Z) == model.predict(Z)).all()
    if point_count > 2:
        numbers = [len(boundary), len(edges), point_count, point_count - len(solid)]
        assert re.findall(r"\d+", actual["caption"]) == list(map(str, numbers))
    return actual["caption"]


def get_flipped_labels(*rows):
    return (Y + np.bincount(rows, minlength=len(Y))) % 3


def test_clicks_flip_labels_the_slider_adds_points_and_reset_undoes_both(show_explorer, flip):
    root = show_explorer(flip)
    for z in (X[5], X[7] + 1, X[7]):  # anywhere in the cell will do
        root.page.mouse.click(*to_screen(root, z))
    for point_count in (28, 3, 11):
        root.locator("input").fill(str(point_count - 2))
        assert_flip_state(root, get_flipped_labels(5, 7, 7), point_count)
    root.locator("[data-step='1']").click()
    assert_flip_state(root, get_flipped_labels(5, 7, 7), 12)
    root.get_by_text("Reset").click()
    assert_flip_state(root, Y, 20)
    root.locator("input").press("Home")
    captions = set()
    for clicks in (1, 2, 3):
        root.page.mouse.click(*to_screen(root, X[0]))
        captions.add(assert_flip_state(root, get_flipped_labels(*[0] * clicks), 2)[:12])
    assert captions == {"Two points s", "All 2 points"}


def test_keys_reach_and_flip_every_point(show_explorer, flip):
    root = show_explorer(flip)
    for key in ["Tab"] + ["Enter", "ArrowRight"] * 19 + ["Space"]:
        root.page.keyboard.press(key)
    assert_flip_state(root, get_flipped_labels(*range(20)), 20)
    assert root.page.evaluate("scrollY") == 0


def test_a_tap_flips_and_a_swipe_only_scrolls(show_explorer, flip):
    root = show_explorer(flip, **PHONE)
    root.page.touchscreen.tap(*to_screen(root, X[4]))
    root.locator(".knnb-flipped").wait_for()
    send_swipe(root, (12, -12), (12, 12))
    root.page.wait_for_function("scrollY > 50")
    assert_flip_state(root, get_flipped_labels(4), 20)


def test_python_draws_the_same_start_and_names_stay_text(show_explorer, drag, flip):
    for options in ({}, {"java_script_enabled": False}):
        roots = show_explorer(drag, **options), show_explorer(flip, **options)
        assert_drag_state(roots[0], (0, 0), 3)
        assert_flip_state(roots[1], Y, 20)
        for root in roots:
            assert all(name in root.inner_text() for name in NAMES)
            assert root.locator("img").count() == 0
            assert root.locator("input").is_visible() == (not options)


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("name", find_pages_containing("knnb-hands-on knnb-drag"))
def test_in_the_book_the_query_moves_and_fits_a_first_screen(open_page, name, width):
    root = open_page(name, width=width).locator(".knnb-drag.knnb-ready").first
    before = root.evaluate(READ_DRAG_STATE)
    root.locator(".knnb-plane").click(position={"x": 40, "y": 120})
    assert root.evaluate(READ_DRAG_STATE)["marked"] != before["marked"]
    assert root.bounding_box()["height"] <= 480


@pytest.mark.parametrize("name", find_pages_containing("knnb-hands-on knnb-flip"))
def test_in_the_book_a_click_moves_the_boundary(open_page, name):
    root = open_page(name).locator(".knnb-flip.knnb-ready").first
    before = root.evaluate(READ_FLIP_STATE)
    root.locator(".knnb-point path").first.click()
    assert root.evaluate(READ_FLIP_STATE)["boundary"] != before["boundary"]
