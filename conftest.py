"""Settings for every test, and the hook that lets nbval run MyST notebooks."""

import os

import jupytext
import nbformat
import pytest
from hypothesis import settings
from myst_nb.core.read import is_myst_markdown_notebook
from nbval.plugin import IPyNbFile
from playwright.sync_api import expect

from tools.book import chromium

pytest_plugins = ["knnb_course.kernels"]

expect.set_options(timeout=60_000)  # typesetting a page on a busy machine exceeds the default 5 s

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=8)  # make check
settings.load_profile("seeded")


def pytest_collect_file(file_path, parent):
    directories = ("chapters", "exercises", parent.config.rootpath.name)
    if file_path.suffix != ".md" or file_path.parent.name not in directories:
        return None
    if is_myst_markdown_notebook(file_path.read_text(encoding="utf-8")):
        return MystNotebook.from_parent(parent, path=file_path)
    return None


class MystNotebook(IPyNbFile):
    """nbval reads only .ipynb, so hand it the notebook that jupytext makes of the Markdown."""

    def collect(self):
        with pytest.MonkeyPatch.context() as patch:
            notebook = jupytext.read(self.path)
            patch.setattr(nbformat, "read", lambda *_, **__: notebook)
            cells = list(super().collect())
        for cell in cells:
            cell.add_marker(pytest.mark.xdist_group(self.nodeid))  # one kernel runs them in order
        return cells


@pytest.fixture(scope="module")
def browser():
    if chromium.find_executable() is None:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"The browser tests were skipped. To run them, {chromium.INSTALL_HINT}.")
    with chromium.launch_browser() as launched:
        yield launched
