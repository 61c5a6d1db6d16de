"""The static site: input to paint, what a lesson downloads, and how long a build takes."""

import gzip
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from benchmarks import paint
from tools.book import chromium, preview

SITE = preview.ROOT / "_build/html"
NETWORK_CONDITIONS = {
    "offline": False,
    "latency": 40,
    "downloadThroughput": 10e6 / 8,
    "uploadThroughput": -1,
}


def main() -> None:
    cold_latencies: list[float] = []
    warm_latencies: list[float] = []
    transfer_sizes = {}
    with chromium.launch_browser() as browser, chromium.serve_directory(SITE) as base_url:
        for path in sorted(SITE.glob("chapters/[0-9]*.html")):
            transfer_sizes[path.stem] = measure_lesson(
                browser, base_url, f"chapters/{path.name}", cold_latencies, warm_latencies
            )
    heaviest = max(transfer_sizes, key=transfer_sizes.__getitem__)
    cold_ms, warm_ms = median(cold_latencies), median(warm_latencies)
    megabytes = transfer_sizes[heaviest] / 1e6
    size = sum(path.stat().st_size for path in SITE.rglob("*"))
    print(f"Static explorer, once loaded: median {warm_ms:.0f} ms (target one frame, 17 ms)")
    print(f"First moves at 10 Mbit/s: median {cold_ms:.0f} ms (target 50)")
    print(f"Heaviest first load, {heaviest}: {megabytes:.2f} MB gzipped (target 1.5)")
    print(f"Whole site: {size / 1e6:.0f} MB (target 150)")
    cold, warm = time_builds()
    print(f"Build: cold {cold:.0f} s (target 480); after a prose edit {warm:.0f} s (target 60)")


def measure_lesson(
    browser: Browser,
    base_url: str,
    name: str,
    cold_latencies: list[float],
    warm_latencies: list[float],
) -> int:
    """Append a lesson's slider latencies on a throttled network; return its initial bytes."""
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", NETWORK_CONDITIONS)
        page.goto(f"{base_url}/{name}", wait_until="networkidle")
        urls = page.evaluate("performance.getEntriesByType('resource').map((r) => r.name)")
        for button in page.get_by_text("Skip the prediction").element_handles():
            button.evaluate("(button) => button.click()")  # until then, its explorer is inert
        for root in page.locator(".knnb-explorer:not(.knnb-hands-on):has([type=range])").all():
            root.scroll_into_view_if_needed()
            page.wait_for_timeout(500)  # the delay before a reader's first input
            slider = root.locator("[type=range]").first
            cold_latencies += paint.time_steps(root, slider)
            warm_latencies += paint.time_steps(root, slider, pause_ms=70)
    files = {name} | {url.removeprefix(f"{base_url}/").split("?")[0] for url in urls}
    return sum(len(gzip.compress((SITE / file).read_bytes())) for file in files)


def time_builds() -> tuple[float, float]:
    """Return the seconds of a clean build, and of a rebuild after adding a sentence."""
    with TemporaryDirectory() as name:
        copy = Path(name, "book")
        shutil.copytree(preview.ROOT, copy, ignore=shutil.ignore_patterns(".*", "_build"))

        def time_build() -> float:
            start = time.perf_counter()
            if (result := preview.build_book(copy, capture=True)).returncode:
                raise subprocess.SubprocessError(result.stdout + result.stderr)
            return time.perf_counter() - start

        cold = time_build()
        with (copy / "chapters/05-choosing-k.md").open("a", encoding="utf-8") as lesson:
            lesson.write("\nOne more sentence.\n")
        return cold, time_build()
