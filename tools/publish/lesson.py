"""Turn the source of one lesson into notebook cells."""

import re
from pathlib import Path

from jupytext.myst import myst_to_notebook
from markdown_it.token import Token
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from tools.practice import course
from tools.practice.notebook_cells import make_exercise_cells
from tools.publish import code_cells
from tools.publish.prose import Prose, Resolver
from tools.publish.references import References
from tools.publish.tokens import to_markdown

_EXERCISE = re.compile(r"^([`:]{3,}\{exercise\} +\S+\s+:answer: +\w+\s+[`:]{3,}) *$", re.M)


class ExportError(ValueError):
    """A lesson cannot be exported. The message has one `file:line: cause` per problem."""


def convert_lesson(path: Path, resolver: Resolver) -> list[NotebookNode]:
    text = path.read_text(encoding="utf-8-sig")
    lines = text.splitlines()
    source = myst_to_notebook(text, add_source_map=True)
    prose = Prose(resolver)
    cells, code = [], []
    for line, cell in zip(source.metadata["source_map"], source.cells, strict=True):
        if cell.cell_type == "code":
            code.append((line, cell))
            cells += code_cells.convert_code_cell(cell)
        elif cell.cell_type == "markdown":
            # Here jupytext counts from 0, and from before the blank lines that it strips.
            start = next(i for i in range(line, len(lines)) if lines[i]) + 1
            if cell.metadata:
                prose.problems.append((line, "unknown construct: metadata on a text cell"))
            cells += _convert_text(cell.source, start, prose, path.parents[1])
        else:
            prose.problems.append((line, "unknown directive {raw-cell}"))
    answer_names = {piece.split()[3] for piece in _EXERCISE.findall(text)}
    if problems := sorted({*prose.problems, *code_cells.find_problems(code, answer_names)}):
        raise ExportError("\n".join(f"{path}:{line}: {cause}" for line, cause in problems))
    return cells


def _convert_text(text: str, start: int, prose: Prose, root: Path) -> list[NotebookNode]:
    """Convert a text cell that begins on line ``start``, and expand its {exercise} directives."""
    cells = []
    for index, piece in enumerate(_EXERCISE.split(text)):
        if index % 2 == 0:
            blocks = prose.convert_markdown(piece, start)
            if not prose.problems:
                cells += [new_markdown_cell(to_markdown(part)) for part in _split_sections(blocks)]
        else:
            _, master_name, _, answer_name, _ = piece.split()
            try:
                master = course.read_master(root / "exercises" / f"{master_name}.md")
                question = course.find_question(master, answer_name)
            except course.CourseError as error:
                prose.problems.append((start, str(error)))
            else:
                # A check of the markup alone has no built site to take the exercise from.
                if isinstance(prose.resolver, References):
                    cells += make_exercise_cells(master, question, prose.resolver.book.html_dir)
        start += piece.count("\n")
    return cells


def _split_sections(blocks: list[Token]) -> list[list[Token]]:
    """Start a cell at each heading, since notebooks fold a section by whole cells."""
    sections: list[list[Token]] = []
    depth = 0
    for token in blocks:
        if not sections or (token.type == "heading_open" and depth == 0):
            sections.append([])
        sections[-1].append(token)
        depth += token.nesting
    return sections
