"""What must hold on every page of the built book. A load is slow, so each serves many checks."""

import gzip

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.site.built import LESSONS, PAGES, SITE, find_pages_containing
from tests.site.test_explorers import check_explorer_controls
from tests.site.test_phone import PHONE, check_phone_layout
from tests.site.test_questions import check_declared_values

TOO_WIDE = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
UNFOLD = """() => {
  document.querySelectorAll("article details").forEach((d) => (d.open = true));
  document.querySelectorAll("article .toggle-hidden .admonition-title").forEach((t) => t.click());
}"""
RAW_MATH = r"""() => [...document.querySelectorAll("article .math")]
  .filter((m) => !m.querySelector("mjx-container") || m.querySelector("mjx-merror, [style*='red']"))
  .map((m) => m.textContent)"""
PAST_THE_EDGE = """() => [...document.querySelectorAll("article :is(span.math mjx-math, figure)")]
  .filter((e) => !e.closest("table") && e.getBoundingClientRect().right > innerWidth)
  .map((e) => e.parentElement.textContent)"""


def find_serious_violations(page):
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, "article.bd-article", options).response["violations"]
    return [
        f"{violation['id']}: {node['html'][:120]} {node['failureSummary']}"
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:4]
    ]


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_light_phone(open_page, name):
    page = open_page(name, color_scheme="light", **PHONE)
    loaded = page.evaluate("performance.getEntriesByType('resource').map((r) => r.name)")
    assert page.evaluate(RAW_MATH) == []
    assert page.evaluate(TOO_WIDE) == 0
    if name in LESSONS:
        check_phone_layout(page)
    page.evaluate(UNFOLD)
    assert page.evaluate(TOO_WIDE) == 0
    assert page.evaluate(PAST_THE_EDGE) == []
    assert page.locator("article img:not([alt]), article img[alt='']").count() == 0
    assert find_serious_violations(page) == []
    files = {name} | {url.split("/", 3)[3].split("?")[0] for url in loaded}
    assert sum(len(gzip.compress((SITE / file).read_bytes(), 6)) for file in files) < 1_500_000


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_dark_desktop(open_page, name):
    page = open_page(name, color_scheme="dark", reduced_motion="reduce")
    assert page.locator("html").get_attribute("data-theme") == "dark"
    page.evaluate(UNFOLD)
    assert find_serious_violations(page) == []
    check_explorer_controls(page)
    if name in LESSONS:
        check_declared_values(page)


@pytest.mark.parametrize("name", find_pages_containing("knnb-explorer"))
def test_without_scripts_each_explorer_shows_its_start_and_no_dead_control(open_page, name):
    page = open_page(name, java_script_enabled=False)
    for explorer in page.locator(".knnb-explorer").all():
        assert explorer.locator(".knnb-panels > *").first.bounding_box()["height"] > 50
        assert explorer.locator("figcaption").inner_text().strip()
        assert explorer.locator(".knnb-controls:visible").count() == 0


def test_the_whole_site_is_under_150_mb():
    assert 0 < sum(path.stat().st_size for path in SITE.rglob("*")) < 150e6
