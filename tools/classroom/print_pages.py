"""Turn built pages into static HTML for print, and move their answers to the back."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import urldefrag, urljoin

from bs4 import Tag

from tools.book.html_text import extract_text
from tools.classroom.pages import (
    TEMPLATES,
    ContentsEntry,
    find_elements,
    parse_element,
    read_page,
    remove_elements,
    remove_pdf_links,
    split_question,
)
from tools.publish.address import get_repository

# Pages are printed one at a time, so a link between two has this prefix until they are merged.
INTERNAL_URL = "https://book.invalid/"
ANSWERS_DOCNAME = "answers"
SET_PREFIX, SOLUTIONS_PREFIX = "generated/sets/", "generated/solutions/"
_INTERACTIVE = (
    "script button textarea .knnb-controls .knnb-hint .knnb-run-buttons .knnb-result "
    ".knnb-notebook-panel .knnb-stepped-hint .knnb-worked-solution .knnb-demo .knnb-comparison "
    ".viewcode-link"
)


@dataclass(frozen=True)
class PrintDocument:
    """The HTML of consecutive pages of the PDF."""

    docname: str
    title: str
    part: str
    html: str
    headings: list[tuple[str, str]]  # each second-level section's id and title


@dataclass(frozen=True)
class ConvertedPage:
    document: PrintDocument  # without its answers
    question_answers: str  # an HTML section, or "" for a page with no check-yourself question
    set_answers: PrintDocument | None  # a problem set's hints and solutions


class PageConverter:
    """Converts pages of the built `site`. `docnames` are all the pages that the PDF will hold."""

    def __init__(self, site: Path, docnames: list[str], *, solutions: bool) -> None:
        self.site, self.solutions = site, solutions
        set_docnames = [name for name in docnames if name.startswith(SET_PREFIX)]
        self.docnames = {*docnames, ANSWERS_DOCNAME, *map(_get_solutions_docname, set_docnames)}
        self.help_name = "hints and solution" if solutions else "hints"

    def list_inputs(self, docname: str) -> list[Path | str]:
        """Return everything that the conversion of the page `docname` depends on."""
        names = {docname, _get_solutions_docname(docname)} if self.solutions else {docname}
        settings = repr((sorted(self.docnames), self.solutions, get_repository()))
        return [settings, *(self.site / f"{name}.html" for name in sorted(names))]

    def convert_page(self, entry: ContentsEntry) -> ConvertedPage:
        docname, title, page = entry.docname, entry.title, self._read_page(entry.docname)
        question_answers = self._extract_question_answers(page, docname, title)
        is_set = docname.startswith(SET_PREFIX)
        set_answers = self._extract_set_answers(page, docname, title) if is_set else None
        for task in _find_exercises(page):
            self._link_task(task, docname)
        for explorer in find_elements(page, ".knnb-explorer"):
            _describe_controls(explorer)
        document = _make_document(docname, title, entry.part, page)
        return ConvertedPage(document, question_answers, set_answers)

    def _read_page(self, docname: str) -> Tag:
        page, home = read_page(self.site, docname), get_repository()
        remove_pdf_links(page)
        for image in find_elements(page, "img"):
            image["src"] = urljoin(f"/{docname}.html", str(image["src"]))
            image["loading"] = "eager"
        for link in page.find_all("a", href=True):
            url = urljoin(f"/{docname}.html", str(link["href"]))
            if not url.startswith("/"):
                continue
            path, fragment = urldefrag(url[1:])
            if (target := path.removesuffix(".html")) in self.docnames:
                link["href"] = make_internal_url(target, fragment)
            elif home:
                link["href"] = home.site_url + url[1:]
            else:
                link.unwrap()
        return page

    def _extract_question_answers(self, page: Tag, docname: str, title: str) -> str:
        stem, answers = Path(docname).name, []
        for number, element in enumerate(find_elements(page, ".knnb-question"), 1):
            question, question_id = split_question(element), str(element["id"])
            answer_id = f"{stem}-{question_id}"
            answer_url = make_internal_url(ANSWERS_DOCNAME, answer_id)
            question_url = make_internal_url(docname, question_id)
            answers.append(call_macro("render_answer", question, number, answer_id, question_url))
            html = call_macro("render_question", question, number, question_id, answer_url)
            element.replace_with(parse_element(html))
        body = f"<h2>{escape(title)}</h2>{''.join(answers)}"
        return f'<section class="answers" id="lesson-{stem}">{body}</section>' if answers else ""

    def _extract_set_answers(self, page: Tag, docname: str, title: str) -> PrintDocument:
        back_docname, tasks = _get_solutions_docname(docname), _find_exercises(page)
        # A set's page lacks the solutions of its notebook-only questions.
        solutions = (
            find_elements(self._read_page(back_docname), ".dropdown")
            if self.solutions
            else [None] * len(tasks)
        )
        sections = []
        for task, solution in zip(tasks, solutions, strict=True):
            section = task.find_parents("section")[0]
            hints = find_elements(task, ".knnb-stepped-hint")
            for hint in hints:
                remove_elements(hint, "summary")
            url = make_internal_url(docname, str(section["id"]))
            heading = section.select("h2", limit=1)[0]
            sections.append(
                call_macro("render_help", task["data-question"], heading, url, hints, solution)
            )
        title = f"{title.partition(':')[0]}: hints{' and solutions' * self.solutions}"
        html = f'<section class="answers"><h1>{escape(title)}</h1>{"".join(sections)}</section>'
        return _make_document(back_docname, title, "Answers", parse_element(html))

    def _link_task(self, task: Tag, docname: str) -> None:
        """Link an exercise, on its set's page or embedded in a lesson, to its hints."""
        if not docname.startswith(SET_PREFIX):
            docname = SET_PREFIX + str(task["data-progress-id"]).split("/")[1]
        url = make_internal_url(_get_solutions_docname(docname), str(task["data-question"]))
        link = f'<a href="{escape(url)}">See the {self.help_name} at the back</a>'
        task.append(parse_element(f'<p class="note">{link}</p>'))


def collect_answers(pages: list[ConvertedPage]) -> list[PrintDocument]:
    """Return the documents at the back of the book."""
    title = "Answers to the lessons’ questions"
    html = f"<section><h1>{title}</h1>{''.join(p.question_answers for p in pages)}</section>"
    headings = [
        (f"lesson-{Path(page.document.docname).name}", page.document.title)
        for page in pages
        if page.question_answers
    ]
    return [
        PrintDocument(ANSWERS_DOCNAME, title, "Answers", html, headings),
        *(page.set_answers for page in pages if page.set_answers),
    ]


def call_macro(name: str, *arguments: object) -> str:
    """Return the HTML of the macro `name` in templates/print_parts.html.jinja."""
    return str(getattr(TEMPLATES.get_template("print_parts.html.jinja").module, name)(*arguments))


def make_internal_url(docname: str, fragment: str = "") -> str:
    return f"{INTERNAL_URL}{docname}#{fragment}"


def _find_exercises(page: Tag) -> list[Tag]:
    return [task for task in find_elements(page, ".knnb-task") if task.has_attr("data-question")]


def _get_solutions_docname(set_docname: str) -> str:
    return set_docname.replace(SET_PREFIX, SOLUTIONS_PREFIX)


def _describe_controls(explorer: Tag) -> None:
    """Add the state that the printed picture shows to the caption."""
    settings = [label.text for label in explorer.select(".knnb-slider > span")]
    for choice in explorer.select(".knnb-choice:has([checked])"):
        selected = choice.select("label:has([checked])")[0]
        settings.append(f"{choice['aria-label']}: {selected.text.strip()}")
    for toggle in explorer.select(".knnb-toggle"):
        settings.append(f"{toggle.text.strip()}: {'on' if toggle.select('[checked]') else 'off'}")
    text = " · ".join(["Interactive on the site", *settings])
    explorer.select("figcaption")[0].append(parse_element(f'<p class="note">{escape(text)}</p>'))


def _make_document(docname: str, title: str, part: str, page: Tag) -> PrintDocument:
    remove_elements(page, _INTERACTIVE)
    for fold in page.find_all("details"):
        fold["open"] = ""
    headings = [
        (str(section["id"]), extract_text(section.find_all("h2", limit=1)[0]))
        for section in page.find_all("section", recursive=False)
    ]
    return PrintDocument(docname, title, part, str(page), headings)
