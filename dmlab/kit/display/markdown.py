"""Markdown as HTML for offline pages. Formulas become MathML, which browsers draw without a script."""

from collections.abc import Mapping
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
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
            return math.replace("<math", f'<math alttext="{escape(formula)}"', 1)
    except Exception:  # the converter has a dozen errors of its own for faulty LaTeX
        pass
    return f"<code>{escape(formula)}</code>"


def _render_math(formula: str, options: dict[str, Any]) -> str:
    return _mathml(formula, options["display_mode"])


_parser = MarkdownIt("commonmark", {"html": False}).enable("table")
_parser.use(dollarmath_plugin, renderer=_render_math, allow_labels=False, double_inline=True)


def markdown_html(source: str, attachments: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """HTML in the source stays text. `attachments` are a cell's pasted pictures."""
    html = _parser.render(source)
    for name, bundle in (attachments or {}).items():
        for kind, content in bundle.items():
            address = escape(f"data:{kind};base64,{content}")
            html = html.replace(f'src="attachment:{_parser.normalizeLink(name)}"', f'src="{address}"')
    return Markup(html)
