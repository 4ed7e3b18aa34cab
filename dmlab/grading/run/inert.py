"""Making students' Markdown and outputs harmless. Formgrader shows both as they are, in the instructor's session."""

import re
from typing import Any

import nh3
from nbformat import NotebookNode, from_dict

from dmlab.grading.repair.matching import clean_images, clean_text

# A space defuses each of these, and changes nothing in a formula such as $a<b$.
_TAG_OR_ENTITY = re.compile(r"(<(?=[A-Za-z/!?])|&(?=#|\w+;))")
_MATHJAX_COMMAND = re.compile(r"\\(?=href|style|class|cssId|require|mmlToken|unicode|bbox|data)")
_REMOTE_PICTURE = re.compile(r"!(?=\[(?![^\[\]\\`$]*\]\(attachment:))")
_UNSAFE_LINK = re.compile(r"\](?=:|\((?!https?://|attachment:))")  # nbconvert lets "javascript:" through
_TAGS = {"b", "br", "code", "div", "em", "i", "li", "ol", "p", "pre", "span", "strong", "sub", "sup", "ul"}
_TAGS |= {"table", "tbody", "td", "th", "thead", "tr"}
_STYLES = {"border-bottom", "border-left", "font-family", "font-weight", "padding", "text-align", "white-space"}
_cleaner = nh3.Cleaner(
    tags=_TAGS, attributes={"*": {"style", "colspan", "rowspan"}}, filter_style_properties=_STYLES, link_rel=None
)


def inert_markdown(source: str) -> str:
    for pattern in (_TAG_OR_ENTITY, _REMOTE_PICTURE, _UNSAFE_LINK, _MATHJAX_COMMAND):
        source = pattern.sub(r"\g<0> ", source)
    return source


def inert_output(output: dict[str, Any]) -> NotebookNode:
    """An output rebuilt from its text, cleaned HTML and pictures alone."""
    kind = output["output_type"]
    if kind == "stream":
        name = "stderr" if output["name"] == "stderr" else "stdout"
        return NotebookNode(output_type=kind, name=name, text=clean_text(output["text"]))
    if kind == "error":
        return error_output(clean_text(output["ename"]), clean_text(output["evalue"]), output["traceback"])
    data = {"text/plain": clean_text(output["data"].get("text/plain")) or " ", **clean_images(output["data"])}
    if "text/html" in output["data"]:
        data["text/html"] = _MATHJAX_COMMAND.sub(r"\\ ", _cleaner.clean(clean_text(output["data"]["text/html"])))
    if kind == "execute_result":
        return from_dict({"output_type": kind, "data": data, "metadata": {}, "execution_count": None})
    return from_dict({"output_type": "display_data", "data": data, "metadata": {}})


def error_output(name: str, message: str, lines: list[str] | None = None) -> NotebookNode:
    return NotebookNode(
        output_type="error", ename=name, evalue=message, traceback=list(map(clean_text, lines or [message]))
    )
