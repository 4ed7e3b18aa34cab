"""Markdown as HTML for offline pages. Formulas become MathML, which browsers draw without a script."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 2_000
_MATH_TAGS = """math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form linethickness mathvariant maxsize minsize stretchy width"
)
_math_cleaner = nh3.Cleaner(tags=set(_MATH_TAGS.split()), attributes={"*": set(_MATH_ATTRIBUTES.split())})


@lru_cache(maxsize=4096)
def _mathml(formula: str, display: bool) -> str:
    try:
        if len(formula) <= LONGEST_FORMULA:
            math = _math_cleaner.clean(convert(formula, display="block" if display else "inline"))
            stop = ' tabindex="0"' if display else ""  # a wide formula scrolls, by the keyboard too
            return math.replace("<math", f'<math alttext="{escape(formula)}"{stop}', 1)
    except Exception:  # the converter has a dozen errors of its own for faulty LaTeX
        pass
    return f"<code>{escape(formula)}</code>"


def _render_math(formula: str, options: dict[str, Any]) -> str:
    return _mathml(formula, options["display_mode"])


_parser = MarkdownIt("commonmark", {"html": False}).enable("table")
_parser.use(dollarmath_plugin, renderer=_render_math, allow_labels=False, allow_digits=False, double_inline=True)


def _render_picture(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    """A picture that cannot be embedded gives way to its description, since the page never uses the network."""
    token = tokens[index]
    address = str(token.attrs["src"])
    for kind, content in env["pictures"].get(unquote(address.removeprefix("attachment:")), {}).items():
        address = f"data:{kind};base64,{content}"
    description = escape(renderer.renderInlineAsText(token.children, options, env))
    return f'<img src="{escape(address)}" alt="{description}">' if address.startswith("data:image/") else description


_parser.add_render_rule("image", _render_picture)
_parser.add_render_rule("table_open", lambda *_arguments: '<div class="scrolls" tabindex="0"><table>\n')
_parser.add_render_rule("table_close", lambda *_arguments: "</table></div>\n")


def markdown_html(source: str, pictures: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """HTML in the source stays text. `pictures` are a cell's attachments, or files in the same form."""
    return Markup(_parser.render(source, {"pictures": pictures or {}}))
