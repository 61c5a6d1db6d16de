"""Rewrite MyST tokens as CommonMark tokens. This file is the list of what a lesson may use."""

from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from docutils.parsers.rst.directives.admonitions import Admonition, Note
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.directives import MarkupError, parse_directive_text
from myst_parser.parsers.mdit import create_md_parser

from tools.publish.tokens import (
    escape_tex,
    make_blockquote,
    make_bullet_list,
    make_details,
    make_inline_html,
    make_paragraph,
    make_strong,
    make_text,
)
from tools.questions.parser import (
    DIRECTIVE_NAMES,
    Choice,
    Fragment,
    Question,
    QuestionError,
    parse_question,
)

ROLES = {"ref", "doc", "term", "eq", "cite:t", "cite:p", "glue:text", "source"}
_TITLES = {"note": "Note", "tip": "Tip", "warning": "Warning"}
_QUESTION_HEADINGS = {
    "choice": ("Question", "open a choice to check it"),
    "number": ("Question", "work out the number, then open the answer"),
    "explain": ("Question", "explain in your own words, then open the answer"),
    "predict": ("Predict", "choose one before you run the next cell"),
}
_CONTAINERS = {"paragraph", "heading", "blockquote", "bullet_list", "ordered_list", "list_item"}
_CONTAINERS |= {"table", "thead", "tbody", "tr", "th", "td"}
_PLAIN = {"text", "code_inline", "html_inline", "em_open", "em_close", "strong_open"}
_PLAIN |= {"strong_close", "link_open", "link_close", "image"}

# The last two are enabled only so that they are parsed and reported.
_EXTENSIONS = {"colon_fence", "dollarmath", "deflist", "substitution"}
_PARSER = create_md_parser(MdParserConfig(enable_extensions=_EXTENSIONS), RendererHTML)


class UnsupportedMarkupError(Exception):
    """A construct has no CommonMark equivalent, or its target does not exist."""


class Resolver(Protocol):
    """Resolves what the source text lacks: link targets, equation numbers and glued values."""

    def resolve_role(self, name: str, content: str) -> list[Token]: ...

    def get_equation_number(self, label: str) -> str: ...


@dataclass
class Prose:
    """Converts one page, and lists as (line, message) all that it could not convert.

    `start` is always the line of the file, counted from 1, on which the parsed text began.
    """

    resolver: Resolver
    problems: list[tuple[int, str]] = field(default_factory=list)

    def convert_markdown(self, source: str, start: int) -> list[Token]:
        return self._convert_blocks(_parse_blocks(source), start)

    def _convert_blocks(self, nodes: list[SyntaxTreeNode], start: int) -> list[Token]:
        result: list[Token] = []
        for node in nodes:
            try:
                result += self._convert_block(node, start)
            except QuestionError as error:
                self.problems.append(
                    (_get_line_number(node, start) + error.line_offset, str(error))
                )
            except (UnsupportedMarkupError, MarkupError) as error:
                self.problems.append((_get_line_number(node, start), str(error)))
        return result

    def _convert_block(self, node: SyntaxTreeNode, start: int) -> list[Token]:
        if node.type in _CONTAINERS:
            opening, *_, closing = node.to_tokens()
            return [opening, *self._convert_blocks(node.children, start), closing]
        if node.type == "inline":
            [token] = node.to_tokens()
            in_table = node.parent is not None and node.parent.type in ("th", "td")
            children = self._convert_inline(
                token.children or [], _get_line_number(node, start), in_table
            )
            return [token.copy(children=children)]
        if node.type in ("fence", "colon_fence") and node.info.strip().startswith("{"):
            return self._convert_directive(node, _get_line_number(node, start))
        if node.type in ("fence", "code_block", "html_block", "hr"):
            return node.to_tokens()
        if node.type == "colon_fence":
            raise UnsupportedMarkupError(
                "this ::: opens no directive; is there a code cell inside one?"
            )
        if node.type in ("math_block", "math_block_label"):
            tex = escape_tex(node.content)
            # Sphinx, too, aligns the lines of a formula implicitly.
            if r"\\" in tex and not tex.startswith(r"\begin{aligned}"):
                tex = rf"\begin{{aligned}} {tex} \end{{aligned}}"
            if node.type == "math_block_label":
                tex += rf" \tag{{{self.resolver.get_equation_number(node.info)}}}"
            return make_paragraph([make_inline_html(f"$${tex}$$")])
        if node.type == "myst_target":
            if node.next_sibling and node.next_sibling.type in ("heading", "myst_target"):
                return []
            raise UnsupportedMarkupError(
                f"the target ({node.content})= must come just before a heading"
            )
        raise _make_unknown_construct_error(node.type)

    def _convert_inline(
        self, tokens: list[Token], line: int, in_table: bool = False
    ) -> list[Token]:
        result: list[Token] = []
        for token in tokens:
            try:
                result += self._convert_span(token, in_table)
            except UnsupportedMarkupError as error:
                self.problems.append((line, str(error)))
            line += token.type in ("softbreak", "hardbreak") or token.content.count("\n")
        return result

    def _convert_span(self, token: Token, in_table: bool) -> list[Token]:
        url = token.attrs.get("href", token.attrs.get("src"))
        if url is not None and not urlsplit(str(url)).scheme:
            raise UnsupportedMarkupError(
                f"the relative URL {url!r} breaks in a notebook; use {{ref}}"
            )
        if token.type in _PLAIN:
            return [token]
        if token.type in ("softbreak", "hardbreak"):
            return [make_text(" ") if token.type == "softbreak" else make_inline_html("<br>")]
        if token.type == "math_inline":
            return [make_inline_html(f"${escape_tex(token.content, in_table)}$")]
        if token.type != "myst_role":
            raise _make_unknown_construct_error(token.type)
        if token.meta["name"] not in ROLES:
            raise UnsupportedMarkupError(f"unknown role {{{token.meta['name']}}}")
        return self.resolver.resolve_role(token.meta["name"], token.content)

    def _convert_directive(self, node: SyntaxTreeNode, line: int) -> list[Token]:
        name, _, argument = node.info.strip()[1:].partition("}")
        if name in DIRECTIVE_NAMES:
            return self._convert_question(parse_question(name, node.content), line)
        if name != "admonition" and name not in _TITLES:
            raise UnsupportedMarkupError(f"unknown directive {{{name}}}")
        # A nested colon fence on the first line would be taken for an option.
        nested = node.content.lstrip().startswith(":::")
        kind = Admonition if name == "admonition" else Note
        parsed = parse_directive_text(kind, argument.strip(), "" if nested else node.content)
        if parsed.warnings or set(parsed.options) - {"class"}:
            raise UnsupportedMarkupError(f"{{{name}}} takes no option but :class:")
        lines = parsed.body + (node.content.splitlines() if nested else [])
        # Count back from the end, since the body may begin on the fence's line or after options.
        start = line + 1 + len(node.content.splitlines()) - len(lines)
        start -= bool(parsed.options) and node.content.endswith("\n\n")
        body = _parse_blocks("\n".join(lines))
        heading = parsed.arguments[0] if name == "admonition" else _TITLES[name]
        title = self._convert_inline(_PARSER.parseInline(heading)[0].children or [], line)
        blocks = self._convert_blocks(body, start)
        if "dropdown" in parsed.options.get("class", []):
            return make_details(make_strong(title), blocks)
        return make_blockquote(make_paragraph(make_strong(title)) + blocks)

    def _convert_question(self, question: Question, line: int) -> list[Token]:
        """Return the prompt, then <details> elements that hold the feedback or the answer."""

        def convert_fragment(fragment: Fragment | None) -> list[Token]:
            return (
                self.convert_markdown(fragment.markdown, line + fragment.line_offset)
                if fragment
                else []
            )

        def convert_inline(fragment: Fragment) -> list[Token]:
            tokens = _PARSER.parseInline(fragment.markdown)[0].children or []
            return self._convert_inline(tokens, line + fragment.line_offset)

        def convert_feedback(choice: Choice, verdict: str) -> list[Token]:
            return make_paragraph(make_strong([make_text(verdict)])) + convert_fragment(
                choice.feedback
            )

        title, instruction = _QUESTION_HEADINGS[question.kind]
        heading = make_paragraph([*make_strong([make_text(title)]), make_text(f" ({instruction})")])
        blocks = heading + convert_fragment(question.prompt)
        choices = question.order_choices()
        if question.kind == "predict":
            items = [make_paragraph(convert_inline(choice.text)) for choice in choices]
            return make_blockquote(blocks + make_bullet_list(items))
        if question.kind == "choice":
            for choice in choices:
                feedback = convert_feedback(choice, "Right." if choice.is_correct else "No.")
                blocks += make_details(convert_inline(choice.text), make_blockquote(feedback))
            return blocks
        answer = convert_fragment(question.model_answer)
        for choice in choices:
            prefix = "" if choice.is_correct else "Not "
            answer += convert_feedback(choice, f"{prefix}{choice.text.markdown}.")
        return blocks + make_details([make_text("Show the answer")], make_blockquote(answer))


def _make_unknown_construct_error(kind: str) -> UnsupportedMarkupError:
    name = "definition list" if kind == "dl" else kind.replace("_", " ")
    return UnsupportedMarkupError(f"unknown construct: {name}")


def _parse_blocks(source: str) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(_PARSER.parse(source + "\n")).children


def _get_line_number(node: SyntaxTreeNode, start: int) -> int:
    while node.map is None and node.parent is not None:
        node = node.parent
    return start + (node.map[0] if node.map else 0)
