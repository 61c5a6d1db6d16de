"""Explorers in JupyterLab: input to paint, beside the usual interact + scikit-learn + contourf."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks import paint
from tools.book import chromium, jupyterlab
from tools.book.preview import ROOT
from tools.book.run_lesson import read_code_cells

DATA = """
import numpy as np
from sklearn.datasets import make_moons
X, y = make_moons(300, noise=0.35, random_state=0)
ks = list(range(1, 40, 2))
"""
PEER = """
import matplotlib.pyplot as plt
from ipywidgets import SelectionSlider, interact
from sklearn.neighbors import KNeighborsClassifier
xx, yy = np.meshgrid(np.linspace(-2, 3, 300), np.linspace(-1.5, 2, 300))

@interact(k=SelectionSlider(options=ks))
def show(k):
    labels = KNeighborsClassifier(k).fit(X, y).predict(np.c_[xx.ravel(), yy.ravel()])
    plt.contourf(xx, yy, labels.reshape(xx.shape), alpha=0.3)
    plt.scatter(*X.T, c=y)
    plt.show()
"""
# The same figure on as fine a lattice, written as the lesson on choosing k writes it.
OURS = """
from knnb import KNNClassifier
from knnb.viz import Grid, Slider, explore, live, points, regions
live.MAX_PREFETCH_COUNT = 0  # like the peer, draw each state on demand
grid = Grid(X, size=300)
nearest = KNNClassifier(max(ks)).fit(X, y).kneighbors(grid.points, return_distance=False)
ones = y[nearest].cumsum(axis=1)

def boundary(ax, k):
    regions(ax, grid, ones[:, k - 1] > k / 2)
    points(ax, X, y)

explore(boundary, caption=lambda k: f"k = {k}", k=Slider("k", ks))
"""
READING_MILLISECONDS = 5000  # between the end of Run All and the first move


def main() -> None:
    with chromium.launch_browser() as browser:
        ours, peer = compare_with_interact(browser)
        print(
            f"Live decision boundary: {ours:.0f} ms, against {peer:.0f} ms for interact: "
            f"{peer / ours:.1f}x (target 3x)"
        )
        times = dict(time_lesson_explorers(browser, sorted(ROOT.glob("chapters/[0-9]*.md"))))
    print_slowest(times)


def print_slowest(times: dict[str, list[float]]) -> None:
    overall = median(map(median, times.values()))
    print(f"{len(times)} live explorers: median {overall:.0f} ms (target 200 each)")
    for name in sorted(times, key=lambda name: median(times[name]), reverse=True)[:8]:
        print(f"  {name}: median {median(times[name]):.0f} ms, maximum {max(times[name]):.0f} ms")


def compare_with_interact(browser: Browser) -> list[float]:
    with jupyterlab.run_notebook(browser, [DATA, OURS, PEER]) as page:
        roots = [page.locator(".knnb-live"), page.locator(".widget-interact")]
        times: list[list[float]] = [[], []]
        for _ in range(15):
            for root, latencies in zip(roots, times, strict=True):
                root.locator("img").wait_for()
                if time := paint.time_key_press(root, root.locator(".noUi-handle"), "ArrowRight"):
                    latencies.append(time)
                page.wait_for_timeout(300)
    return [median(latencies) for latencies in times]


def time_lesson_explorers(browser: Browser, paths: list[Path]) -> Iterator[tuple[str, list[float]]]:
    """Yield each live explorer's name and latencies, once the kernel has had time to draw ahead."""
    for path in paths:
        cells = [cell.source for cell in read_code_cells(path)]
        with jupyterlab.run_notebook(browser, cells) as page:
            page.wait_for_timeout(READING_MILLISECONDS)
            for number, root in enumerate(page.locator(".knnb-live").all(), start=1):
                times = [
                    t for s in root.locator(".noUi-handle").all() for t in paint.time_steps(root, s)
                ]
                for other in root.locator("button:not(.mod-active), [type=checkbox]").all()[:2]:
                    times += filter(None, [paint.time_key_press(root, other, "Space")])
                yield f"{path.stem}, explorer {number}", times
