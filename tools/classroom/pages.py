"""Read the built site's contents, pages and questions, for the slides and the PDF."""

from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

import jinja2
from bs4 import BeautifulSoup, SoupStrainer, Tag

from knnb.viz.style import ASSETS
from tools.book.html_text import extract_text, read_article

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
# The site's style sheets for code, figures and fonts, relative to _static.
STYLE_SHEETS = ("pygments.css", *sorted(path.name for path in ASSETS.glob("*.css")), "book.css")
TEMPLATES.globals["style_sheets"] = STYLE_SHEETS
_SITE_ONLY = (
    ".headerlink .knnb-reading-time .knnb-notebook-links .visually-hidden .toctree-wrapper .hide "
    "noscript style"
)


@dataclass(frozen=True)
class ContentsEntry:
    docname: str
    title: str
    part: str


@dataclass(frozen=True)
class Contents:
    """The book's title, and the pages after the front page in reading order."""

    title: str
    entries: list[ContentsEntry]


@dataclass(frozen=True)
class QuestionParts:
    prompt: Tag
    choices: list[Tag]  # empty unless the question is multiple choice
    correct_index: int | None
    answer: Tag
    mistakes: list[Tag]  # the feedback on each wrong answer


def read_contents(site: Path) -> Contents:
    """Read the table of contents from the front page's sidebar."""
    html = (site / "index.html").read_text(encoding="utf-8")
    navigation = BeautifulSoup(html, "lxml", parse_only=SoupStrainer("nav"))
    entries = [
        ContentsEntry(str(link["href"]).removesuffix(".html"), link.text, caption.text.strip())
        for caption in navigation.select(".bd-docs-nav p.caption")
        for link in caption.find_next_siblings("ul")[0].select("a.reference")
    ]
    return Contents(extract_text(read_article(site / "index.html").select("h1")[0]), entries)


def read_page(site: Path, docname: str) -> Tag:
    """Return the page's top-level section, without its site navigation and folded code."""
    section = read_article(site / f"{docname}.html").select("section", limit=1)[0]
    remove_elements(section, _SITE_ONLY)
    return section


def remove_elements(root: Tag, selectors: str) -> None:
    for element in find_elements(root, selectors):
        element.extract()


def remove_pdf_links(root: Tag) -> None:
    """Remove each link to the book's PDF, with the list item or paragraph that holds it."""
    for link in find_elements(root, ".knnb-pdf"):
        (link.find_parent("li") or link.find_parent("p") or link).extract()


def find_elements(root: Tag, selectors: str) -> list[Tag]:
    """Return the descendants that match any of the space-separated `tag` and `.class` `selectors`.

    `Tag.select` is much slower on a whole page, where highlighted code is thousands of elements.
    """
    names = set(selectors.split())
    classes = {name[1:] for name in names if name.startswith(".")}
    return [
        element
        for element in root.descendants
        if isinstance(element, Tag)
        and (element.name in names or not classes.isdisjoint(element.get("class") or ()))
    ]


def parse_element(html: str) -> Tag:
    return BeautifulSoup(html, "html.parser").select("*", limit=1)[0]


def split_question(question: Tag) -> QuestionParts:
    """Return the parts of a `.knnb-question`. Feedback on a choice begins with its letter."""
    prompt = question.select(".knnb-prompt")[0]
    if question["data-kind"] == "explain":
        return QuestionParts(prompt, [], None, question.select(".knnb-solution-body")[0], [])
    correct_index = None
    for index, choice in enumerate(question.select(".knnb-answer")):
        verdict = choice.select(".knnb-verdict")[0]
        if "knnb-right" in choice["class"]:
            correct_index, verdict.string = index, f"{ascii_uppercase[index]}."
        else:
            verdict.string = f"Not {ascii_uppercase[index]}."
    return QuestionParts(
        prompt,
        question.select(".knnb-choice-text"),
        correct_index,
        question.select(".knnb-right > .knnb-feedback")[0],
        question.select(".knnb-wrong > .knnb-feedback"),
    )
