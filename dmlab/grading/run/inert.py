"""Making students' Markdown and outputs harmless. Formgrader shows both as they are, in the instructor's session."""

import re
from hashlib import sha256
from html import unescape
from typing import Any
from urllib.parse import unquote

import nh3
from nbformat import NotebookNode, from_dict

from dmlab.grading.repair.matching import clean_images, clean_text
from dmlab.locale import _

PICTURES_PER_CELL = 30_000_000  # characters of base 64, counted each time that a picture is shown

# A space defuses each of these, and changes nothing in a formula such as $a<b$.
_TAG_OR_ENTITY = re.compile(r"(<(?=[A-Za-z/!?])|&(?=#|\w+;))")
_MATHJAX_COMMAND = re.compile(r"\\(?=href|style|class|cssId|require|mmlToken|unicode|bbox|data)")
_UNSAFE_LINK = re.compile(r"\](?=:|\((?!https?://|attachment:))")  # nbconvert lets "javascript:" through
# The three ways to write a picture: ![text](address), ![text][label] with its address further down, and <img>.
_PICTURE = re.compile(
    r"!\[(?P<text>[^\[\]]*)\](?:\((?P<address>(?:[^()]|\([^()]*\))*+)\)|\[(?P<label>[^\[\]]*)\])"
    r"""|<img\s(?=[^<>]*+>)[^<>]*?(?<=\s)src\s*=\s*(?P<src>"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++)[^<>]*+>(?:</img>)?""",
    re.IGNORECASE,
)
_LABELLED_DATA = re.compile(r"^\[([^\[\]]+)\]: *<?(data:[^\s>]+)>?", re.MULTILINE)
_NOT_IN_A_DESCRIPTION = r"\[\]\\`$"
_TAGS = {"b", "br", "code", "div", "em", "i", "li", "ol", "p", "pre", "span", "strong", "sub", "sup", "ul"}
_TAGS |= {"table", "tbody", "td", "th", "thead", "tr"}
_STYLES = {"border-bottom", "border-left", "font-family", "font-weight", "padding", "text-align", "white-space"}
_cleaner = nh3.Cleaner(
    tags=_TAGS, attributes={"*": {"style", "colspan", "rowspan"}}, filter_style_properties=_STYLES, link_rel=None
)


def make_markdown_inert(cell: NotebookNode) -> None:
    """Afterwards, the cell's only pictures are its attachments, and each is plain base 64."""
    source, pictures = _with_pictures_attached(cell.source, cell.pop("attachments", {}))
    names = "|".join(map(re.escape, pictures)) or "(?!)"
    other_picture = re.compile(rf"!(?=\[(?![^{_NOT_IN_A_DESCRIPTION}]*\]\(attachment:(?:{names})\)))")
    for pattern in (_TAG_OR_ENTITY, other_picture, _UNSAFE_LINK, _MATHJAX_COMMAND):
        source = pattern.sub(r"\g<0> ", source)
    cell.source = source
    if pictures:
        cell.attachments = pictures


def _with_pictures_attached(source: str, attachments: dict[str, Any]) -> tuple[str, dict[str, dict[str, str]]]:
    """Write each pasted picture in the one form that Formgrader shows. It fails on an attachment that is missing."""
    labelled, kept, room = dict(_LABELLED_DATA.findall(source)), {}, PICTURES_PER_CELL

    def attached(found: re.Match[str]) -> str:
        nonlocal room
        written = found["address"] or unescape(found["src"] or "") or labelled.get(found["label"] or found["text"], "")
        scheme, _colon, name = written.strip("\"' <>").partition(' "')[0].strip(" >").partition(":")
        if scheme == "attachment":
            bundle = attachments.get(name) or attachments.get(unquote(name), {})
        elif scheme == "data":
            kind, _base64, content = name.partition(";base64,")
            bundle = clean_images({kind.lower().replace("/jpg", "/jpeg"): unquote(content)})
        else:
            return found[0]  # a remote picture, which is broken like any other tag or link
        size = sum(map(len, bundle.values()))
        if not 0 < size <= room:
            return "*" + _("(A picture is missing here, or is too large, or is not a PNG, JPEG or GIF.)") + "*"
        room -= size
        if not re.fullmatch(r"[\w.-]{1,80}", name, re.ASCII):
            name = "pasted-" + sha256("".join(bundle.values()).encode()).hexdigest()[:12]
        kept[name] = bundle
        return f"![{re.sub(f'[{_NOT_IN_A_DESCRIPTION}]', '', found['text'] or '')}](attachment:{name})"

    return _PICTURE.sub(attached, _LABELLED_DATA.sub("", source)), kept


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
