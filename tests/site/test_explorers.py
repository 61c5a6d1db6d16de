"""Every control of every prerendered explorer, moved as a reader would."""

import pytest

from tests.site.built import SITE, find_pages_containing

PRERENDERED = ".knnb-explorer:not(.knnb-hands-on)"
PAGES = find_pages_containing('class="knnb-explorer tex2jax_ignore')
WITH_SLIDERS = [name for name in PAGES if "choosing-k" in name]
SHOWN = """async (root) => {
  const images = [...root.querySelectorAll("img")];
  await Promise.all(images.map((image) => image.decode()));
  const caption = root.querySelector("figcaption").textContent;
  if (images.some((image) => image.alt !== caption)) throw Error("stale alt text");
  return [images.map((image) => image.currentSrc).join(), caption];
}"""


def iter_moves(explorer):
    """Yield a name and an action for each way of moving each control."""
    for slider in explorer.locator(".knnb-slider").all():
        track = slider.locator("input")
        name, last = track.get_attribute("name"), track.get_attribute("max")
        # A frame's name is a hash of its pixels, so two ends that look alike would fail here.
        there, back = ("Home", "End") if track.input_value() == last else ("End", "Home")
        width = track.bounding_box()["width"]
        yield f"{name}: {there} key", lambda t=track, key=there: t.press(key)
        spot = {"x": 2 if back == "Home" else width - 2, "y": 16}
        yield f"{name}: click on the track", lambda t=track, spot=spot: t.click(position=spot)
    for group in explorer.locator(".knnb-choice").all():
        name = group.get_attribute("aria-label")
        for _ in range(group.locator("input").count()):
            yield f"{name}: arrow key", lambda g=group: g.locator(":checked").press("ArrowRight")
        yield f"{name}: click", lambda g=group: g.locator("input:not(:checked)").first.click()
    for box in explorer.locator("[type=checkbox]").all():
        yield "toggle: click", box.click
        yield "toggle: space key", lambda box=box: box.press("Space")


def check_explorer_controls(page):
    """Each control changes picture and caption. test_pages.py calls this for each page."""
    for number, explorer in enumerate(page.locator(PRERENDERED).all(), start=1):
        start = explorer.evaluate(SHOWN)
        for control in explorer.locator("input").all():
            assert control.is_visible()
        previous = None
        for move, act in iter_moves(explorer):
            if (control := move.split(":")[0]) != previous:
                explorer.locator("form").evaluate(
                    "(form) => { form.reset(); form.dispatchEvent(new Event('input')); }"
                )
                assert explorer.evaluate(SHOWN) == start
                previous = control
            picture, caption = explorer.evaluate(SHOWN)
            act()
            new_picture, new_caption = explorer.evaluate(SHOWN)
            assert new_picture != picture, f"explorer {number}, {move}: same picture"
            assert new_caption != caption, f"explorer {number}, {move}: same caption"


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_step_buttons_work_from_a_file_and_print_hides_the_controls(open_page, name):
    page = open_page(name, base_url=SITE.as_uri())
    explorer = page.locator(PRERENDERED).filter(has=page.locator(".knnb-slider")).first
    slider = explorer.locator(".knnb-slider").first
    slider.locator("input").press("Home")
    before = explorer.evaluate(SHOWN)
    slider.locator("[data-step='1']").click()
    assert slider.locator("input").input_value() == "1"
    assert explorer.evaluate(SHOWN) != before
    slider.locator("[data-step='-1']").click()
    assert explorer.evaluate(SHOWN) == before
    page.emulate_media(media="print")
    assert not slider.is_visible()
    assert explorer.locator("img").first.is_visible()


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_frames_load_only_when_near_and_then_ahead_of_the_slider(open_page, name):
    page = open_page(name)
    explorer = page.locator(PRERENDERED).filter(has=page.locator(".knnb-slider")).last
    count = (
        "performance.getEntriesByType('resource').filter((r) => r.name.endsWith('.webp')).length"
    )
    at_the_top = page.evaluate(count)
    explorer.scroll_into_view_if_needed()
    page.wait_for_function(f"{count} > {at_the_top}")
    page.wait_for_timeout(1000)
    page.context.set_offline(True)
    for key in ("Home", "End"):
        explorer.locator("[type=range]").first.press(key)
        assert explorer.evaluate(SHOWN)  # decoding fails if the frame had not been fetched
