import asyncio
import functools
import gc
import io
import json
import re
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from knnb.viz import Choice, Slider, Toggle, explore, figure, live, points
from knnb.viz.markup import to_script_json
from knnb.viz.panel import encode_jpeg, encode_webp
from tools.book.prerender import prerender_explorer


def draw_line(ax, w):
    ax.plot([0, 1], [0, w])
    ax.set_ylim(0, 4)


def parse_states(html):
    return json.loads(re.search('application/json">(.*?)</script>', html)[1])


def test_every_state_is_drawn_and_a_panel_only_for_its_own_controls(tmp_path):
    drawn = []

    def draw_dot(ax, on):
        drawn.append(on)
        ax.scatter([0], [0], s=200 * on)

    explorer = explore(
        draw_line,
        draw_dot,
        caption=lambda w, on: f"{w} {on}",
        w=Slider("Slope", [1, 2, 3], start=2),
        on=Toggle("Dot"),
    )
    html = prerender_explorer(explorer, tmp_path)
    captions = [state["caption"] for state in parse_states(html)]
    assert captions == ["1 False", "1 True", "2 False", "2 True", "3 False", "3 True"]
    assert drawn == [False, True]
    assert len(list(tmp_path.glob("*.webp"))) == 3 + 2
    assert 'alt="2 False"' in html


def test_an_error_names_its_state(tmp_path):
    def draw_quotient(ax, w):
        draw_line(ax, 1 / (3 - w))

    explorer = explore(draw_quotient, caption=lambda: "", w=Slider("Slope", [1, 2, 3]))
    with pytest.raises(RuntimeError, match="w=3: ZeroDivisionError"):
        prerender_explorer(explorer, tmp_path)

    row, slider, caption = live.make_widget(explorer).children
    slider.value = 2
    assert "w=3: ZeroDivisionError" in caption.value
    assert row.children[0].layout.visibility == "hidden"
    slider.value = 1
    assert row.children[0].layout.visibility is None


def test_a_title_that_does_not_fit_is_an_error(tmp_path):
    with pytest.raises(RuntimeError, match="runs off the right"):
        prerender_explorer(figure(lambda ax: ax.set_title("█" * 90), caption=""), tmp_path)


def test_too_many_states_are_rejected_before_any_is_drawn(tmp_path):
    explorer = explore(draw_line, caption=lambda: "", w=Slider("Slope", range(500)))
    with pytest.raises(ValueError, match="500 states"):
        prerender_explorer(explorer, tmp_path)
    assert not list(tmp_path.iterdir())


def test_live_controls_change_the_image_and_the_caption():
    explorer = explore(
        lambda ax, w, by, flip: draw_line(ax, 4 - w * by if flip else w * by),
        caption=lambda w, by, flip: f"{w} {by} {flip}",
        w=Slider("Slope", [1, 2]),
        by=Choice("Times", {"once": 1, "half again": 1.5}),
        flip=Toggle("Flip"),
    )
    row, *inputs, caption = live.make_widget(explorer).children
    for control, value, text in zip(
        inputs, [1, 1, True], ["2 1 False", "2 1.5 False", "2 1.5 True"], strict=True
    ):
        before = bytes(row.children[0].value)
        control.value = value
        assert bytes(row.children[0].value) != before
        assert text in caption.value


def test_a_state_is_drawn_once():
    drawn = []
    explorer = explore(lambda ax, w: drawn.append(w), caption=lambda: "", w=Slider("w", range(7)))
    _, slider, _ = live.make_widget(explorer).children
    for value in (1, 3, 1, 0):
        slider.value = value
    assert drawn == [0, 1, 3]


def test_an_idle_kernel_draws_the_nearest_states_first_until_one_fails(monkeypatch):
    drawn, shell = [], SimpleNamespace(execution_count=0)
    monkeypatch.setattr(live, "get_ipython", lambda: shell)
    monkeypatch.setattr(live, "IDLE_SECONDS", 0)
    monkeypatch.setattr(live, "MAX_PREFETCH_SECONDS", 600)

    def draw(ax, w):
        drawn.append(w)
        draw_line(ax, 1 / (5 - w))

    async def run_kernel():
        explorer = explore(draw, caption=lambda: "", w=Slider("Slope", range(7), start=2))
        widget = live.make_widget(explorer)
        for _ in range(20):
            shell.execution_count += 1
            await asyncio.sleep(0)
        assert drawn == [2]
        for _ in range(40):
            await asyncio.sleep(0)
        return widget

    _, slider, caption = asyncio.run(run_kernel()).children
    slider.value = 4
    assert drawn == [2, 1, 3, 0, 4, 5]
    slider.value = 5
    assert "w=5: ZeroDivisionError" in caption.value


def test_a_figure_is_freed_by_the_youngest_generations_collection():
    references = []

    def draw(ax):
        references.append(weakref.ref(ax.figure))
        for row in range(30):
            ax.scatter([0], [row])

    figure(draw, caption="").render_images((), encode_jpeg)
    assert gc.isenabled()
    gc.collect(0)
    assert references[0]() is None


def test_panels_that_share_a_renderer_do_not_affect_each_other():
    [before] = figure(lambda ax: draw_line(ax, 1), caption="").render_images((), np.array)
    figure(lambda ax: ax.figure.set_facecolor("red"), caption="").render_images((), np.array)
    [after] = figure(lambda ax: draw_line(ax, 1), caption="").render_images((), np.array)
    np.testing.assert_array_equal(after, before)


@given(seed=st.integers(0, 1000), color_count=st.integers(1, 256))
def test_webp_is_lossless_for_up_to_256_colors(seed, color_count):
    rng = np.random.default_rng(seed)
    palette = rng.integers(256, size=(color_count, 3), dtype=np.uint8)
    expected = palette[rng.integers(color_count, size=(20, 11)).repeat(3, axis=1)]
    actual = Image.open(io.BytesIO(encode_webp(Image.fromarray(expected))))
    np.testing.assert_array_equal(actual.convert("RGB"), expected)


def test_a_later_cell_that_reuses_a_name_does_not_change_an_explorer():
    notebook = {"functools": functools, "seen": []}
    cell = (
        "height = 1\n"
        "@functools.cache\n"
        "def scaled(w): return height * w\n"
        "def helper(w): return scaled(w)\n"
        "def draw(ax, w): seen.append(helper(w))\n"
        "def caption(w): return str(helper(w))\n"
    )
    exec(cell, notebook)
    explorer = explore(notebook["draw"], caption=notebook["caption"], w=Slider("w", [1, 2]))
    exec("height = 100\nhelper = None", notebook)
    explorer.render_images((1,), encode_jpeg)
    assert (notebook["seen"], explorer.caption((1,))) == ([2], "2")


def test_text_stays_text(tmp_path):
    text = '</script><img src=x onerror="alert(1)">'
    explorer = explore(draw_line, caption=lambda: text, w=Choice(text, {text: 1, "plain": 2}))
    html = prerender_explorer(explorer, tmp_path)
    assert "<img src=x" not in html and html.count("</script>") == 1
    assert parse_states(html)[0]["caption"] == text
    assert "<img" not in live.make_widget(explorer).children[-1].value


@given(st.text())
def test_json_for_a_script_element_round_trips_with_no_tag_in_it(text):
    assert "<" not in to_script_json(f"<{text}")
    assert json.loads(to_script_json(f"<{text}")) == f"<{text}"


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (lambda: Slider("k", [1]), "two or more"),
        (lambda: Slider("k", [1, 2], start=3), "cannot start at 3"),
        (lambda: explore(draw_line, caption=str, w=[1, 2]), "w must be a Slider"),
        (lambda: explore(draw_line, caption=lambda: "", k=Toggle("k")), "No panel takes k"),
        (lambda: points(None, np.zeros((2, 2)), ["a", "b"]), "must be integers"),
    ],
)
def test_bad_definitions_name_the_cause(factory, message):
    with pytest.raises(ValueError, match=message):
        factory()
