"""Why Python cannot run an answer's cell, and how to type what was written as on paper."""

import ast
import re
import warnings

from dmlab.kit.checks.cells import as_python
from dmlab.locale import N_, _

LONGEST_LINE = 300
_ASSIGNMENT = re.compile(r"(?P<name>[A-Za-z_]\w*) *= *(?P<value>[^=#][^#]*)(#.*)?")
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "²": "**2", "³": "**3", "\u00a0": " ", "\u202f": " "}
    | dict.fromkeys("«»“”‘’", '"')
)
_DECIMAL_COMMA = r"(?<![\d.,])(\d+),(\d+)(?![\d.]|,\d)"
# Matched against Python's own message, in this order.
_MEANINGS = {
    r"expected ':'": N_("A line that opens with `def`, `if`, `else`, `for` or `while` ends with a colon."),
    r"was never closed|unmatched|does not match opening": N_("Each bracket that opens must close, and in that order."),
    r"unterminated": N_("A text opens with a quote that is never closed."),
    r"expected an indented block": N_("The lines under a colon must be indented, and there must be at least one."),
    r"indent|tabs": N_("The lines of one block must begin with the same number of spaces."),
    r"outside function": N_("This line is outside the function. Indent it under `def`."),
    r"Maybe you meant '=='": N_("`=` gives a name a value. To compare two values, write `==`."),
    r"forgot a comma": N_("A comma or an operator seems to be missing."),
    r"leading zeros": N_("Write decimals with a point, as in `4.08`, and whole numbers without a leading zero."),
    r"invalid (non-printable )?character": N_("It has a character that Python does not know. Type that line again."),
}


def _is_values(text: str) -> bool:
    """Whether it is Python made of nothing but numbers, quoted texts, operators and brackets."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return not any(isinstance(node, ast.Name | ast.Call) for node in ast.walk(ast.parse(text, mode="eval")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _typed(value: str) -> str:
    """Values in the notation of a page, as they are typed in Python."""
    text = re.sub(r"«\s*(.*?)\s*»", r'"\1"', value).translate(_SIGNS).strip()
    # In [1,5,2] and [100 200], commas and spaces separate items. They are within a number where nothing needs them to.
    is_separated = ";" in text or ", " in text or text[:1] not in "[({"
    if is_separated:
        text = re.sub(r"(?<![\d.,])[1-9]\d{0,2}( \d{3})+\b", lambda number: number[0].replace(" ", ""), text)
    if is_separated or re.search(r"\d +[-\d]", text):
        text = re.sub(_DECIMAL_COMMA, r"\1.\2", text)
    text = re.sub(r" *; *|(?<=[\d\]]) +(?=-?\d|\[)", ", ", text.rstrip("; "))
    text = re.sub(r"(-?[\d.]+) *%", r'"\1%"', text)
    return f"[{text}]" if ", " in text and text[:1] not in "[({" else text


def how_to_type(source: str) -> str:
    """What to type instead of each line that gives values as on paper. It is empty when there is no such line."""
    advice = []
    for number, line in enumerate(source.splitlines(), start=1):
        found = _ASSIGNMENT.fullmatch(line.strip()) if len(line) < LONGEST_LINE else None
        if found and not _is_values(found["value"].rstrip("; ")) and _is_values(typed := _typed(found["value"])):
            advice.append(_("On line {line}, type: `{code}`").format(line=number, code=f"{found['name']} = {typed}"))
    rule = _("Python writes decimals with a point, and separates the items of a list with commas.")
    return "\n".join([rule, *advice]) if advice else ""


def explain_failed_cell(source: str, error: str) -> str:
    """In the student's language where the cause is a usual one, and otherwise as Python gave the `error`."""
    if advice := how_to_type(source):
        return advice
    unknown = re.match(r"NameError: name '(\w+)'", error)
    if unknown and re.search(rf"(?m)^\w+ *= *[\[({{]?[\w ,]*\b{unknown[1]}\b[\w ,]*[\])}}]? *$", source):
        return _('Python knows no `{name}`. If it is a word or a letter, put it between quotes: `"{name}"`.').format(
            name=unknown[1]
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(as_python(source), "<cell>", "exec")
    except SyntaxError as fault:
        number = min(fault.lineno or 1, len(source.splitlines()))
        code = source.splitlines()[number - 1].strip().replace("`", "'")[:90]
        meaning = next((_(text) for pattern, text in _MEANINGS.items() if re.search(pattern, fault.msg)), "")
        place = _("Python cannot read line {line} ({error}): `{code}`")
        return f"{place.format(line=number, error=type(fault).__name__, code=code)}\n{meaning}".strip()
    except (ValueError, RecursionError, MemoryError):
        pass
    return error
