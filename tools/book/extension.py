"""The book's Sphinx extension: it runs the lessons, and loads the other extensions."""

import re
import shutil
from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util.typing import ExtensionMetadata

from knnb.viz.style import ASSETS
from tools.book.execute import execute_pages, prepare_cache_directory
from tools.book.page_context import PageContext
from tools.book.prerender import FRAMES_URL
from tools.publish import write_site_files

EXTENSIONS = (
    "tools.book.bundle",
    "tools.book.search_index",
    "tools.book.source_links",
    "tools.book.theme_fixes",
    "tools.book.time_labels",
    "tools.classroom",
    "tools.practice",
    "tools.publish.buttons",
    "tools.questions.directives",
    "tools.questions.manifest",
    "tools.quizzes.extension",
)
STATIC = Path(__file__).parent / "static"
FRAME = re.compile(re.escape(FRAMES_URL) + r"([0-9a-f]+\.webp)")

_executed: dict[str, NotebookNode] = {}


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_config_value("knnb_solutions", True, "env", bool)
    app.add_config_value("knnb_preview", False, "env", bool)
    for name in EXTENSIONS:
        app.setup_extension(name)
    app.connect("config-inited", configure_book, priority=100)
    app.connect("env-before-read-docs", run_lessons)
    app.connect("html-page-context", publish_frames)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def configure_book(app: Sphinx, config: Config) -> None:
    root, html = Path(app.srcdir), Path(app.outdir)
    config.nb_execution_cache_path = str(prepare_cache_directory(root, html.parent))
    config.html_static_path += [str(ASSETS), str(STATIC)]
    config.html_favicon = str(STATIC / "favicon.svg")
    for sheet in [*sorted(ASSETS.glob("*.css")), STATIC / "book.css"]:
        app.add_css_file(sheet.name)
    for script in ("controls.js", "explorer.js"):
        app.add_js_file(script)
    # Sphinx never deletes a page, so solutions that were switched off would stay published.
    if (html / ".buildinfo").exists():
        shutil.rmtree(html)


def run_lessons(app: Sphinx, env: BuildEnvironment, _changed: list[str]) -> None:
    cache_directory = Path(app.config.nb_execution_cache_path)
    timeout = app.config.nb_execution_timeout
    _executed.update(
        execute_pages(Path(app.srcdir), sorted(env.found_docs), cache_directory, timeout)
    )


def publish_frames(
    app: Sphinx, _docname: str, _template: str, context: PageContext, _tree: nodes.document | None
) -> None:
    """Copy the frames that a page uses into the site, and point the page at them."""
    source_directory = Path(app.config.nb_execution_cache_path, "frames")
    target_directory = app.outdir / "_frames"
    if names := set(FRAME.findall(context.get("body", ""))):
        target_directory.mkdir(exist_ok=True)
        for name in names:
            shutil.copyfile(source_directory / name, target_directory / name)
        relative_url = context["pathto"]("_frames", resource=True)
        context["body"] = FRAME.sub(rf"{relative_url}/\1", context["body"])


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Add the notebooks, the wheel and Binder's files."""
    if error is None and not app.config.knnb_preview:
        write_site_files(_executed, Path(app.outdir))
