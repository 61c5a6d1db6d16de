"""Match the names that a user types, and report their mistakes briefly."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches


@contextmanager
def hide_traceback() -> Iterator[None]:
    """Make a notebook show only the message of an error about the user's input."""
    try:
        yield
    except (ValueError, OSError) as error:
        # IPython calls this attribute. Unlike a lambda, a list's method can be pickled.
        error.__dict__["_render_traceback_"] = [f"{type(error).__name__}: {error}"].copy
        raise


def normalize_text(text: str) -> str:
    """Trim and collapse whitespace, and give accented letters one Unicode form."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def find_name(name: object, choices: list[str], kind: str = "column") -> str:
    """Return the choice that equals ``name``, or else the only one that differs just in case."""
    text = normalize_text(str(name))
    matches = [choice for choice in choices if choice.casefold() == text.casefold()]
    if text in matches or len(matches) == 1:
        return text if text in matches else matches[0]
    hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(text, choices, 1))
    raise ValueError(f"No {kind} is named {name!r}. There are {choices!s:.600}.{hint}")
