"""Write a reveal.js deck for each lesson. web/slides scales each slide's content to fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from bs4 import Tag

from tools.book import bundle
from tools.book.html_text import extract_text
from tools.classroom.cache import ContentCache
from tools.classroom.pages import (
    STYLE_SHEETS,
    TEMPLATES,
    ContentsEntry,
    QuestionParts,
    find_elements,
    read_contents,
    read_page,
    remove_elements,
    split_question,
)
from tools.publish.paths import LESSON

# A slide's capacity, in lines of text at the full font size of web/slides/slides.css.
MAX_LINE_COUNT, CHARACTERS_PER_LINE = 14, 76
MAX_POLL_CONTEXT_LENGTH = 420  # characters of the paragraph before a Predict box
MAX_SIDE_LAYOUT_ASPECT_RATIO = 1.5  # wider panels have their controls under them


@dataclass
class Slide:
    kind: str  # selects the layout in templates/deck.html.jinja
    title: str  # HTML
    blocks: list[Tag] = field(default_factory=list)
    notes: list[Tag] = field(default_factory=list)  # for the speaker view
    question: QuestionParts | None = None


def get_deck_path(docname: str) -> str:
    return f"slides/{docname.rpartition('/')[2]}.html"


def write_slides(site: Path, cache_directory: Path) -> None:
    """Write slides/index.html, a deck for each lesson of the built `site`, and their script."""
    contents, cache = read_contents(site), ContentCache(cache_directory)
    lessons = [entry for entry in contents.entries if LESSON.fullmatch(entry.docname)]
    (site / "slides").mkdir(exist_ok=True)
    for lesson in lessons:
        html = cache.get_or_compute(
            [site / f"{lesson.docname}.html", repr((contents, STYLE_SHEETS))],
            partial(render_deck, site, lesson, contents.title),
        )
        (site / get_deck_path(lesson.docname)).write_text(html, encoding="utf-8")
    cache.remove_unused_entries()
    html = TEMPLATES.get_template("decks.html.jinja").render(
        book_title=contents.title, lessons=lessons
    )
    (site / "slides/index.html").write_text(html, encoding="utf-8")
    output_directory = site / "_static" / bundle.BUNDLE_DIRECTORY
    bundle.bundle_scripts([bundle.ROOT / "web/slides/slides.ts"], output_directory, "--format=iife")


def render_deck(site: Path, lesson: ContentsEntry, book_title: str) -> str:
    page = read_page(site, lesson.docname)
    remove_elements(page, ".cell_input .knnb-task .dropdown")
    for link in page.find_all("a", href=True):
        link["href"] = _rebase_url(str(link["href"]), lesson.docname)
    return TEMPLATES.get_template("deck.html.jinja").render(
        book_title=book_title, lesson=lesson, slides=make_slides(page), extract_text=extract_text
    )


def make_slides(page: Tag) -> Iterator[Slide]:
    """Yield the slides of a lesson's top-level section, in the lesson's order."""
    for element in [*page.find_all("span", id=True), *find_elements(page, ".cell")]:
        if not (element.text.strip() or element.img):  # a link target, or a cell with no output
            element.extract()
    yield from _make_opening_slides(page)
    for element in find_elements(page, "figure .knnb-predict .mistake .math"):
        section = element.find_parent("section")
        if element.name == "span" or section is None or section is page:
            continue
        if section["id"] == "check-yourself":
            continue
        title = section.select("h2, h3, h4", limit=1)[0].decode_contents()
        if element.name == "figure":
            yield _make_figure_slide(title, element)
        elif "knnb-predict" in element["class"]:
            yield _make_poll_slide(title, element)
        elif "mistake" in element["class"]:
            yield from _split_into_slides("mistake", "A common mistake", _list_children(element))
        elif element.parent is section:
            blocks = _select_formula_context(element)
            # A worked example depends on tables and prose that are not on the slides.
            if not title.startswith("By hand") or any(block.has_attr("id") for block in blocks):
                yield from _split_into_slides("formula", title, blocks)
    yield from _make_question_slides(page)
    for summary in page.select("#summary > ul"):
        yield from _split_into_slides("summary", "Summary", _list_children(summary))


def _make_opening_slides(page: Tag) -> Iterator[Slide]:
    title = "The question"
    blocks: list[Tag] = []
    for block in _list_children(page)[1:]:
        if block.name == "section":
            break
        if block.figure or "goals" in block.get_attribute_list("class"):
            yield from _split_into_slides("opening", title, blocks)
            blocks = []
            if figure := block.figure:
                yield _make_figure_slide(title, figure)
            else:
                heading = block.select(".admonition-title")[0].decode_contents()
                yield from _split_into_slides("goals", heading, block.select(":scope > ul > li"))
        elif "knnb-predict" in block.get_attribute_list("class"):
            yield from _split_into_slides("opening", title, blocks)
            blocks = []
            yield _make_poll_slide(title, block)
        elif not (block.em and block.em.text == block.text):  # the note on prerequisites
            blocks.append(block)
    yield from _split_into_slides("opening", title, blocks)


def _make_poll_slide(title: str, box: Tag) -> Slide:
    paragraphs = _list_adjacent_paragraphs(box.find_previous_siblings())
    context = [p for p in paragraphs[:1] if len(extract_text(p)) <= MAX_POLL_CONTEXT_LENGTH]
    prompt, choices = box.select(".knnb-prompt")[0], box.select(".knnb-choice-text")
    question = QuestionParts(prompt, choices, None, box, [])
    return Slide("poll", title, context, paragraphs[::-1], question)


def _make_figure_slide(title: str, figure: Tag) -> Slide:
    cell = figure.find_parent(class_="cell") or figure
    notes = _list_adjacent_paragraphs(cell.find_next_siblings())
    sizes = [(int(str(i["width"])), int(str(i["height"]))) for i in figure.select("img[width]")]
    aspect_ratio = sum(width / height for width, height in sizes)
    if aspect_ratio <= MAX_SIDE_LAYOUT_ASPECT_RATIO or len(sizes) == 4:  # four take two rows
        figure["data-layout"] = "side"
    return Slide("figure", title, _include_script(figure), notes)


def _make_question_slides(page: Tag) -> Iterator[Slide]:
    questions = page.select(".knnb-question")
    for number, element in enumerate(questions, 1):
        question = split_question(element)
        figure = element.find_previous("figure") if element.has_attr("data-figure") else None
        blocks = _include_script(figure) if figure else []
        title = f"Question {number} of {len(questions)}"
        yield Slide("question", title, blocks, question.mistakes, question)


def _select_formula_context(formula: Tag) -> list[Tag]:
    """Return a displayed formula with the prose that leads to it and that explains it.

    Formulas with one paragraph between each two are one derivation. It is returned for its first
    formula, and [] for the others.
    """
    earlier = _extract_derivation(formula.find_previous_siblings())
    if any(map(_is_formula, earlier)):
        return []
    blocks = [*earlier, formula, *_extract_derivation(formula.find_next_siblings())]
    last, following = blocks[-1], blocks[-1].find_next_sibling()
    introduces_following = last.text.endswith(":") or (
        following is not None and (following.figure or following.select(".knnb-options"))
    )
    if last.name == "p" and introduces_following and not _continues_sentence(last):
        blocks.pop()
    return blocks


def _extract_derivation(siblings: list[Tag]) -> list[Tag]:
    """Return the leading formulas and paragraphs, up to the first two adjacent paragraphs."""
    blocks: list[Tag] = []
    for block in siblings:
        if not (
            _is_formula(block) or (block.name == "p" and not (blocks and blocks[-1].name == "p"))
        ):
            break
        blocks.append(block)
    return blocks


def _split_into_slides(kind: str, title: str, blocks: list[Tag]) -> Iterator[Slide]:
    """Divide `blocks` among slides. Only a list item or a new sentence can start a slide."""
    groups: list[list[Tag]] = []
    for block in blocks:
        if groups and block.name != "li" and (block.name != "p" or _continues_sentence(block)):
            groups[-1].append(block)
        else:
            groups.append([block])
    current: list[Tag] = []
    for group in groups:
        if current and sum(map(_estimate_line_count, current + group)) > MAX_LINE_COUNT:
            yield Slide(kind, title, current)
            current = []
        current += group
    if current:
        yield Slide(kind, title, current)


def _estimate_line_count(block: Tag) -> float:
    if _is_formula(block):
        return 2 + block.text.count(r"\\")
    if rows := block.select("tr"):
        return len(rows) + 0.5
    if outputs := block.select("pre"):
        return 0.8 * sum(output.text.count("\n") + 1 for output in outputs)
    return math.ceil(len(extract_text(block)) / CHARACTERS_PER_LINE) + 0.3


def _include_script(figure: Tag) -> list[Tag]:
    """A scripted explorer is activated by the script element that follows it."""
    return [figure, *figure.find_next_siblings("script", limit=1)]


def _list_adjacent_paragraphs(siblings: list[Tag]) -> list[Tag]:
    count = next((i for i, sibling in enumerate(siblings) if sibling.name != "p"), len(siblings))
    return siblings[:count]


def _list_children(element: Tag) -> list[Tag]:
    return [child for child in element.children if isinstance(child, Tag)]


def _is_formula(block: Tag) -> bool:
    return block.name == "div" and "math" in block.get_attribute_list("class")


def _continues_sentence(paragraph: Tag) -> bool:
    return paragraph.text[:1].islower() and isinstance(paragraph.contents[0], str)


def _rebase_url(url: str, docname: str) -> str:
    """Make a URL that is relative to the page `docname` relative to slides/."""
    resolved = urljoin(f"/{docname}.html", url)
    return f"..{resolved}" if resolved.startswith("/") else resolved
