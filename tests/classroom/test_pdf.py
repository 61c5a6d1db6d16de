"""The built site's PDF, and the HTML that it is printed from."""

import re

import pikepdf
import pytest

from tests.site.built import PAGES, SITE
from tools.book import chromium
from tools.book.html_text import extract_text, read_article
from tools.classroom.cache import ContentCache
from tools.classroom.pages import ContentsEntry, parse_element, read_contents
from tools.classroom.pdf import EXCLUDED_DOCNAMES, PDF_NAME
from tools.classroom.print_pages import INTERNAL_URL, PageConverter, collect_answers

LESSON, PROBLEM_SET = "chapters/15-laplace-smoothing", "generated/sets/08-text-and-smoothing"
SOLUTIONS_PAGE = SITE / "generated/solutions/08-text-and-smoothing.html"


@pytest.fixture(scope="module")
def book():
    if chromium.find_executable() is None:
        pytest.skip(f"There is no PDF to test: {chromium.INSTALL_HINT}.")
    with pikepdf.open(SITE / PDF_NAME) as pdf:
        yield pdf


@pytest.fixture(scope="module")
def page_indices(book):
    return {page.obj.objgen: index for index, page in enumerate(book.pages)}


@pytest.fixture(scope="module")
def bookmarks(book, page_indices):
    """The page index of each chapter's bookmark, by title."""
    parts = book.open_outline().root
    return {
        item.title: page_indices[item.destination[0].objgen]
        for part in parts[2:]  # after Contents and Introduction
        for item in part.children
    }


def list_links(pages):
    return [annotation for page in pages for annotation in page.obj.get("/Annots", [])]


def convert_pages(*, solutions):
    converter = PageConverter(SITE, [LESSON, PROBLEM_SET], solutions=solutions)
    pages = [
        converter.convert_page(ContentsEntry(name, name, "")) for name in (LESSON, PROBLEM_SET)
    ]
    return [page.document for page in pages], collect_answers(pages)


def test_every_page_is_bookmarked_in_order_and_linked_from_the_contents(
    book, bookmarks, page_indices
):
    entries = read_contents(SITE).entries
    titles = [entry.title for entry in entries if entry.docname not in EXCLUDED_DOCNAMES]
    assert list(bookmarks)[: len(titles) + 1] == [*titles, "Answers to the lessons’ questions"]
    assert list(bookmarks.values()) == sorted(set(bookmarks.values()))
    front_page_count = int(book.Root.PageLabels.Nums[2])
    assert [book.pages[index].label for index in (1, front_page_count)] == ["ii", "1"]
    links = list_links(book.pages[1:front_page_count])
    assert {page_indices[link.Dest[0].objgen] for link in links} >= set(bookmarks.values())


def test_no_link_points_to_the_build_or_outside_the_pages(book, page_indices):
    for link in list_links(book.pages):
        if "/A" in link:
            assert not str(link.A.URI).startswith((INTERNAL_URL, "http://127.0.0.1", "file:"))
        else:
            assert link.Dest[0].objgen in page_indices


def test_each_question_links_to_an_answer_of_its_own(book, bookmarks, page_indices):
    start = bookmarks["Answers to the lessons’ questions"]
    stop = min(index for index in bookmarks.values() if index > start)
    links = list_links(book.pages[min(bookmarks.values()) : start])
    targets = {(page_indices[a.Dest[0].objgen], a.Dest[3]) for a in links if "/Dest" in a}
    question_count = sum(
        (SITE / page).read_text(encoding="utf-8").count('class="knnb-question"') for page in PAGES
    )
    assert sum(start <= index < stop for index, _top in targets) == question_count


def test_pages_keep_their_figures_and_lose_their_controls_and_answers():
    (lesson, problem_set), (answers, _) = convert_pages(solutions=False)
    article = read_article(SITE / f"{LESSON}.html")
    for document in (lesson, problem_set):
        assert not re.search("<(button|textarea|script|form)|plotting code", document.html)
        assert "knnb-feedback" not in document.html
    assert lesson.html.count("Interactive on the site") == len(article.select(".knnb-explorer"))
    assert answers.html.count("knnb-feedback") == len(article.select(".knnb-feedback"))


def test_the_pdf_does_not_offer_its_own_download():
    converter = PageConverter(SITE, ["index"], solutions=False)
    html = converter.convert_page(ContentsEntry("index", "Introduction", "")).document.html
    assert "Where to start" in html and "as a PDF" not in html


@pytest.mark.skipif(not SOLUTIONS_PAGE.exists(), reason="The site was built without solutions.")
@pytest.mark.parametrize("solutions", [True, False])
def test_solutions_are_at_the_back_only_if_enabled(solutions):
    explanations = [
        extract_text(solution.select("p:not(.admonition-title)")[0])
        for solution in read_article(SOLUTIONS_PAGE).select(".dropdown")
    ]
    assert explanations
    front_text, back_text = (
        " ".join(extract_text(parse_element(document.html)) for document in documents)
        for documents in convert_pages(solutions=solutions)
    )
    for explanation in explanations:
        assert explanation not in front_text
        assert (explanation in back_text) == solutions


def test_cache_recomputes_only_for_changed_inputs(tmp_path):
    source, directory = tmp_path / "page.html", tmp_path / "cache"
    source.write_text("first")
    assert ContentCache(directory).get_or_compute([source], lambda: 1) == 1
    assert ContentCache(directory).get_or_compute([source], lambda: 2) == 1
    source.write_text("second")
    cache = ContentCache(directory)
    assert cache.get_or_compute([source], lambda: 3) == 3
    cache.remove_unused_entries()
    assert len(list(directory.iterdir())) == 1
