"""Python's common errors, in a beginner's terms."""

import re

from dmlab.kit.checks.guard import Outcome
from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.locale import N_, _

# Matched against "Class: message", in this order.
_MEANINGS = {
    r"RecursionError": N_("Your function calls itself without end. Does every call reach a base case?"),
    r"NameError: name '(?P<name>\w+)'": N_(
        "Python knows no `{name}`. Check its spelling, and that it is a parameter, or is set or imported above."
    ),
    r"UnboundLocalError: .*?'(?P<name>\w+)'": N_(
        "On this case, `{name}` is read before any line has given it a value."
    ),
    r"NoneType": N_(
        "Something here is `None`. That is what a function without `return` gives, and so do `append` and `sort`."
    ),
    r"boolean index did not match": N_("A mask must have one value for each item that it picks from."),
    r"too many indices|invalid index to scalar|AxisError": N_("An array here has fewer axes than this line supposes."),
    r"indices must be|valid indices|as an integer|only integer scalar|used as indices": N_(
        "A position or a count must be a whole number. `/` gives a decimal, and an item is not its own position."
    ),
    r"empty (list|sequence|set)|zero-size array|iterable argument is empty": N_(
        "This needs at least one item, and on this case there is none."
    ),
    r"IndexError": N_("A position is past the end. With n items, positions go from 0 to n − 1."),
    r"KeyError": N_("The dictionary or table has no such key yet."),
    r"not in list|not in tuple": N_("The list does not hold this item, or no longer does."),
    r"ZeroDivisionError": N_("On this case, this line divides by zero. What should happen then?"),
    r"broadcast": N_(
        "The shapes do not fit. NumPy compares them from the last axis: each pair of sizes must be equal, or hold a 1."
    ),
    r"matmul|not aligned": N_("A matrix product needs as many columns on its left as there are rows on its right."),
    r"truth value": N_("`if`, `and`, `or`, `min` and `max` need a single value, and here they get a whole array."),
    r"to unpack|cannot unpack": N_("The names on the left are not as many as the values that they receive."),
    r"with a sequence|inhomogeneous|to Python scalars": N_("Several values are put where there is room for one."),
    r"object is not callable": N_(
        "Round brackets follow something that is no function. Is `*` missing, or are square brackets meant?"
    ),
    r"'(builtin_function_or_method|function|method)'": N_("A function is named here, but not called with `(…)`."),
    r"is not (subscriptable|iterable)|has no len": N_("A single value is used here as if it were a list."),
    r"object has no attribute '(?P<name>\w+)'": N_(
        "This value has no `{name}`. Check the spelling, and whether the value is a list, an array or a number."
    ),
    r"does not support item assignment": N_("A tuple or a text cannot be changed in place."),
    r"unhashable": N_("A list or an array cannot be a key, or an item of a set."),
    r"positional argument|takes (exactly|no|at most)|unexpected keyword": N_(
        "A function gets other arguments than it expects. Compare the call with its `def` line."
    ),
    r"unsupported operand|can only concatenate|not supported between|can't multiply sequence": N_(
        "This operation cannot combine these two kinds of value. A list is neither a number nor an array."
    ),
}


def explain_error(outcome: Outcome) -> Diagnosis | None:
    error = f"{outcome.error}: {outcome.message}"
    for pattern, meaning in _MEANINGS.items():
        if found := re.search(pattern, error):
            text = _(meaning).format_map(found.groupdict())
            if outcome.line_number and outcome.error != "RecursionError":
                place = _("Look at line {line}: `{code}`").format(line=outcome.line_number, code=outcome.line[:90])
                text = f"{place}\n{text} {outcome.variables}".strip()
            return Diagnosis("observation", text, lines=(outcome.line_number,) if outcome.line_number else ())
    return None
