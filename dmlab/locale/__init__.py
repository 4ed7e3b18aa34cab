"""The language of messages, hints and figure text.

`_` and `ngettext` translate at once. `N_` only marks text that is declared at import and translated when it is shown.
A message's `format` gives numbers the language's decimal mark, and `numeral` does so outside a message.
"""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import c2py
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dmlab.errors import InputError
from dmlab.locale.numerals import Translation, symbols

if TYPE_CHECKING:
    from babel.messages import Catalog

FOLDER = Path(__file__).parent
SOURCE_LANGUAGE = "en"
TRANSLATIONS = tuple(sorted({path.parent.name for path in FOLDER.glob("*/*.po")}))
LANGUAGES = (SOURCE_LANGUAGE, *TRANSLATIONS)
# A message is a text, or its singular and its plural. So is a translation, with the forms of its language.
Message = str | tuple[str, ...]

_language = os.environ.get("DMLAB_LANG", SOURCE_LANGUAGE)
_spoken: ContextVar[str | None] = ContextVar("language", default=None)


def set_language(code: str) -> None:
    """Show messages, hints and figures in this language from now on."""
    global _language
    if code not in LANGUAGES:
        raise InputError(f"Unknown language {code!r}: choose {' or '.join(LANGUAGES)}.")
    _language = code


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Use another language for a while, in this thread alone: the grader writes to each student in theirs."""
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


def language() -> str:
    return _spoken.get() or _language


def _parsed(path: Path) -> "Catalog":
    from babel.messages.pofile import read_po

    with path.open("rb") if path.exists() else io.BytesIO() as file:
        return read_po(file, abort_invalid=True)


def read_catalogue(path: Path) -> dict[Message, Any]:
    """The finished translations in a .po file. It is read as it is, so there is no compiled copy to go stale."""
    finished = (e for e in _parsed(path) if e.id and e.string and all(e.string) and not e.fuzzy)
    return {entry.id if isinstance(entry.id, str) else tuple(entry.id): entry.string for entry in finished}


@cache
def messages(code: str) -> dict[Message, Any]:
    """Every translated message of one language. Chapter prose has catalogues of its own, beside the sources."""
    return {
        text: found for path in sorted((FOLDER / code).glob("*.po")) for text, found in read_catalogue(path).items()
    }


@cache
def plural_rule(code: str) -> str:
    """The Plural-Forms header of the language's common.po, or Babel's rule while that file is new and has none.

    The header comes first because the translations were written for it, and Babel's rules change between versions.
    """
    common = _parsed(FOLDER / code / "common.po")
    common.locale = code
    return common.plural_forms


@cache
def plural_form(code: str) -> Callable[[Any], int]:
    """The function from a count to the index of its form in this language."""
    return c2py(plural_rule(code).partition("plural=")[2].rstrip(";"))


def _with_local_numbers(text: str) -> str:
    if language() == SOURCE_LANGUAGE or "{" not in text:
        return text
    translation = Translation(text)
    translation.language = language()
    return translation


def localised(number: str) -> str:
    """A number that Python has written, with this language's decimal mark. The text must hold no other point."""
    return number if language() == SOURCE_LANGUAGE else number.translate(symbols(language()))


def numeral(value: Any, spec: str = "g") -> str:
    """`format` for a number that is shown outside any message: "0.25", and in French "0,25"."""
    return localised(format(value, spec))


def _(message: str) -> str:
    return _with_local_numbers(messages(language()).get(message, message))


def ngettext(singular: str, plural: str, count: float) -> str:
    """The form that suits `count`. Languages differ: zero is plural in English, and singular in French."""
    if forms := messages(language()).get((singular, plural)):
        return _with_local_numbers(forms[plural_form(language())(int(count))])
    return _with_local_numbers(singular if count == 1 else plural)


def N_(message: str) -> str:
    return message
