"""A headless Chromium and a loopback web server, for previews, tests and benchmarks."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

INSTALL_HINT = (
    "install Chromium or Google Chrome (on Debian: apt install chromium), "
    "or set CHROMIUM to its executable's path"
)
SKIP_PREDICTIONS = "document.querySelectorAll('.knnb-cover button').forEach((b) => b.click())"
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_MACOS_PATH = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
_DISABLED_FEATURES = (
    # Each new window would render the address bar's popups, for 2 s of CPU time.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    # --disable-features replaces Playwright's own list, which has these.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "ThirdPartyStoragePartitioning",
)
_OPTIONS = ["--disable-quic", "--disable-gpu", f"--disable-features={','.join(_DISABLED_FEATURES)}"]


def find_executable() -> str | None:
    """The browser's executable, if there is one."""
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else [*_NAMES, _MACOS_PATH]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launch_browser() -> Iterator[Browser]:
    if (executable := find_executable()) is None:
        raise SystemExit(f"This needs a browser: {INSTALL_HINT}.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_OPTIONS)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve_directory(directory: Path, handler: type[QuietHandler] = QuietHandler) -> Iterator[str]:
    """Serve a directory on loopback, and yield its URL."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(handler, directory=str(directory))
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def load_page(page: Page, url: str) -> None:
    """Open a page of the book, and wait for its formulas, fonts and pictures."""
    page.goto(url)
    page.evaluate(
        """async () => {
          await window.MathJax?.startup?.promise;
          await Promise.all([...document.images].map((i) => ((i.loading = "eager"), i.decode())));
          await document.fonts.ready;
        }"""
    )
