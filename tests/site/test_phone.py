"""The site on a 390 × 664 touch screen."""

from playwright.sync_api import expect

PHONE = {"width": 390, "height": 664, "has_touch": True, "reduced_motion": "reduce"}
# Scroll down past an explorer and back up to each panel. List what cannot be seen or tapped.
FIND_OBSCURED = """async (root) => {
  const waitForFrame = () => new Promise(requestAnimationFrame);
  const header = document.querySelector(".bd-header-article");
  const isOnTop = (element, fraction) => {
    const {left, top, width, height} = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height * fraction));
  };
  const obscured = [];
  root.scrollIntoView({block: "end", behavior: "instant"});
  await waitForFrame();
  for (const image of [...root.querySelectorAll("img")].reverse()) {
    const distance = image.getBoundingClientRect().top - header.offsetHeight - 2;
    scrollBy({top: distance, behavior: "instant"});
    await waitForFrame();
    const others = root.querySelectorAll("figcaption, form :is(input, button)");
    for (const element of [image, ...others]) {
      if (![0.1, 0.95].every((fraction) => isOnTop(element, fraction))) {
        obscured.push(`${root.id}: ${element.outerHTML.slice(0, 60)}`);
      }
    }
  }
  return obscured;
}"""
FIND_CUT_OFF = """() => [...document.querySelectorAll("article mjx-container")]
  .filter((box) => box.checkVisibility() && !box.closest("table, .knnb-overflows"))
  .filter((box) => {
    const limit = box.closest("[display], p, div, li, dd").getBoundingClientRect();
    return box.querySelector("mjx-math").getBoundingClientRect().right > limit.right + 3;
  })
  .map((box) => box.textContent)"""


def check_phone_layout(page):
    """Picture, caption and controls are in view together, and no formula is cut off.

    test_pages.py calls this for each lesson, on the page that it has loaded.
    """
    for explorer in page.locator(".knnb-explorer:not(.knnb-hands-on)").all():
        assert explorer.evaluate(FIND_OBSCURED) == []
    page.evaluate(
        "document.querySelectorAll('.knnb-question details').forEach((d) => d.open = true)"
    )
    page.evaluate("new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), 100))")
    assert page.evaluate(FIND_CUT_OFF) == []


def test_a_formula_that_cannot_shrink_to_fit_scrolls_with_a_cue(open_page):
    page = open_page("chapters/15-laplace-smoothing.html", width=200)
    box = page.locator("mjx-container[display]").first
    expect(box).to_contain_class("knnb-overflows")
    expect(box).to_have_attribute("tabindex", "0")
    box.evaluate("(box) => box.scrollTo({left: box.scrollWidth, behavior: 'instant'})")
    expect(box).not_to_contain_class("knnb-overflows")


def test_a_long_repeated_word_shows_its_count(open_page):
    explorer = open_page("index.html", **PHONE).locator(".knnb-message")
    explorer.locator("textarea").fill("congratulations " * 3)
    label = explorer.locator(".knnb-word bdi")
    expect(label).to_have_text("congratulations ×3")
    assert label.evaluate("(label) => label.scrollWidth <= label.clientWidth")


def test_the_contents_drawer_closes_at_the_chosen_section(open_page):
    page = open_page("chapters/15-laplace-smoothing.html", **PHONE)
    page.locator(".secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Check yourself").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.get_by_role("heading", name="Check yourself")).to_be_in_viewport()


def test_the_menu_opens(open_page):
    page = open_page("index.html", **PHONE)
    page.locator(".primary-toggle:visible").tap()
    page.locator(".bd-links a:visible", has_text="Voronoi cells").tap()
    page.wait_for_url("**/02-voronoi-cells.html")
