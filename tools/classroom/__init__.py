"""A Sphinx extension that makes the slides and the book's PDF from the built pages."""

import os
import re
from pathlib import Path

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools.book import chromium
from tools.book.page_context import PageContext
from tools.classroom.pages import remove_pdf_links
from tools.classroom.pdf import PDF_NAME, write_pdf
from tools.classroom.slides import get_deck_path, write_slides
from tools.publish.paths import LESSON

_LINK_ROW = re.compile(r'<p class="knnb-notebook-links">.*?(?=</p>)', re.DOTALL)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("html-page-context", update_links, priority=650)  # the row is added at 600
    app.connect("build-finished", write_materials, priority=900)  # after every image is copied
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def update_links(
    app: Sphinx, docname: str, _template: str, context: PageContext, _tree: nodes.document | None
) -> None:
    """Link a lesson to its slides, and remove links to a PDF that this build cannot make."""
    if app.config.knnb_preview or "body" not in context:
        return
    if LESSON.fullmatch(docname):
        url = context["pathto"](get_deck_path(docname), resource=True)
        context["body"] = _LINK_ROW.sub(
            rf'\g<0> <a href="{url}">Slides</a>', context["body"], count=1
        )
    if "knnb-pdf" in context["body"] and chromium.find_executable() is None:
        body = BeautifulSoup(context["body"], "html.parser")
        remove_pdf_links(body)
        context["body"] = str(body)


def write_materials(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.config.knnb_preview:
        return
    site = Path(app.outdir)
    cache_directory = site.parent / "classroom"
    write_slides(site, cache_directory / "slides")
    if chromium.find_executable() is not None:
        write_pdf(
            site, cache_directory / "pdf", app.config.author, solutions=app.config.knnb_solutions
        )
        return
    message = f"{PDF_NAME} was not made, because it needs a browser: {chromium.INSTALL_HINT}."
    if os.environ.get("CI"):
        raise SystemExit(message)
    print(message, flush=True)  # not a Sphinx warning, which would fail the build
