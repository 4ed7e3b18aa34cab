"""The slips of work on paper, told from the wrong value alone. No message gives the right value.

Each pattern takes a value that has been `read`, the value that it should have been, and the tolerance.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from operator import mul
from typing import Any

from dmlab.kit.checks.written import agrees, cut, decimals_needed, is_collection, is_number, leaves
from dmlab.locale import N_, _, ngettext

NAME = "{name}"  # stays in a message, for the caller to fill in
# A relation such as "twice the right value" is only reported if luck would give it less than once in this many times.
LEAST_ODDS = 30
LARGEST_FACTOR = 20  # a sum given for a mean has this many terms at most
LONGEST_LIST = 50  # searching a longer one for swapped or decimal items would be slow


@dataclass(frozen=True)
class Slip:
    text: str
    keeps_the_work: bool = False  # whether it shows that the value was worked out, however far off it is


def recognise(value: Any, targets: Sequence[Any], tolerance: float) -> Slip | None:
    """The most telling pattern that leads from one of the targets to the value."""
    patterns = (_decimal_comma, _form, _members, _length, _rounding, _order, _relation, _spelling, _items, _near_miss)
    found = (pattern(value, target, tolerance) for pattern in patterns for target in targets)
    return next(filter(None, found), None)


def locate(value: Any, right: Any, tolerance: float) -> str:
    """Where a value is wrong, when no more can be said."""
    if not isinstance(right, list):
        return _("`{name}` is not right.")
    if len(value) != len(right):
        text = ngettext(
            "`{name}` should list {wanted} value, not {found}.",
            "`{name}` should list {wanted} values, not {found}.",
            len(right),
        )
        return text.format(name=NAME, wanted=len(right), found=len(value))
    text = _("`{name}`: the first wrong value is number {place} of {count}.")
    if is_collection(right[0]):
        text = _("`{name}`: the first wrong value is in row {place} of {count}.")
    return text.format(name=NAME, place=_wrong_places(value, right, tolerance)[0] + 1, count=len(right))


def has_another_form(value: Any, right: Any) -> bool:
    if isinstance(right, list):
        return len(value) != len(right) or any(map(has_another_form, value, right))
    return None in leaves(value) or is_collection(value) != is_collection(right)


def _wrong_places(items: Sequence[Any], wanted: Sequence[Any], tolerance: float) -> list[int]:
    return [place for place, pair in enumerate(zip(items, wanted, strict=True)) if not agrees(*pair, tolerance)]


def _pairs(value: Any, right: Any) -> list[tuple[Any, Any]]:
    """Each number with the one that it should be. There is none if the two differ in form, or are not all numbers."""
    if isinstance(right, frozenset) or has_another_form(value, right) or len(leaves(value)) != len(leaves(right)):
        return []
    pairs = list(zip(leaves(value), leaves(right), strict=True))
    return pairs if all(map(is_number, leaves(pairs))) else []


# The form of the answer


def _decimal_comma(value: Any, right: Any, tolerance: float) -> Slip | None:
    """Python reads 11,17 as two numbers. Joined again, they must make up the list and come near its values."""
    items, wanted = leaves(value), leaves(right)
    if isinstance(right, frozenset) or not len(wanted) < len(items) <= min(2 * len(wanted), LONGEST_LIST):
        return None
    if not all(type(item) is int and is_number(item) for item in items) or not all(map(is_number, wanted)):
        return None
    for number in wanted:
        has_decimals = abs(number - round(number)) > 1e-9 and len(items) > 1 and items[1] >= 0
        if not items or (has_decimals and abs(items[0] - math.trunc(number)) > 0.1 * abs(number)):
            return None
        if has_decimals and len(wanted) == 1 and abs(float(f"{items[0]}.{items[1]}") / number - 1) > 0.5:
            return None
        items = items[2 if has_decimals else 1 :]
    text = _("Python reads a comma in `{name}` as the start of another value. Write decimals with a point.")
    return None if items else Slip(text)


def _form(value: Any, right: Any, tolerance: float) -> Slip | None:
    if not is_collection(right):
        if is_collection(value):
            return Slip(_("`{name}` should be a single value, not several."))
        if value is None and is_number(right):
            return Slip(_("`{name}` should be a number, or a fraction such as `7/3`."))
        return None
    if isinstance(right, list) and has_another_form(value, right):
        if agrees(leaves(value), leaves(right), tolerance):
            return Slip(_("`{name}` has the right values, but its brackets do not group them as the statement asks."))
        if None in leaves(value) and all(map(is_number, leaves(right))):
            return Slip(_("`{name}` should hold only numbers, or fractions such as `7/3`."))
    return None


def _members(value: Any, right: Any, tolerance: float) -> Slip | None:
    if not isinstance(right, frozenset):
        return None
    found = sum(any(agrees(item, wanted, tolerance) for item in value) for wanted in right)
    strangers = sum(not any(agrees(item, wanted, tolerance) for wanted in right) for item in value)
    if not found:
        return None
    if found == len(right) and not strangers:
        return Slip(_("`{name}` names the same member more than once."))
    if not strangers:
        return Slip(
            _("All that `{name}` holds belongs there, but it is not complete. Go through the candidates again.")
        )
    if found == len(right) and strangers == 1:
        return Slip(_("`{name}` has one member too many. Check each against the rule."))
    if found == len(right) - 1 and strangers == 1:
        return Slip(_("Just one member of `{name}` is wrong. Check each against the rule."))
    return None


def _length(value: Any, right: Any, tolerance: float) -> Slip | None:
    if not isinstance(right, list) or len(value) == len(right) or 2 * min(len(value), len(right)) < len(right):
        return None
    is_short = len(value) < len(right)
    rest = iter(right if is_short else value)
    if is_short and all(any(agrees(item, wanted, tolerance) for wanted in rest) for item in value):
        advice = _("Those that you give are right: look for what you left out.")
    elif not is_short and all(any(agrees(item, wanted, tolerance) for item in rest) for wanted in right):
        advice = _("The right ones are among them: take out what is not asked for.")
    else:
        return None
    return Slip(f"{locate(value, right, tolerance)} {advice}")


def _order(value: Any, right: Any, tolerance: float) -> Slip | None:
    if not isinstance(right, list) or len(right) > LONGEST_LIST or not right:
        return None
    if all(isinstance(row, list) and len(row) == len(right[0]) for row in right) and agrees(
        value, [list(column) for column in zip(*right, strict=True)], tolerance
    ):
        return Slip(_("`{name}` has its rows and its columns swapped."), keeps_the_work=True)
    if has_another_form(value, right):
        return None
    if _is_renaming(value, right):
        text = _("`{name}` puts the same items together, but under other labels. Check what each group is called.")
        return Slip(text, keeps_the_work=True)
    wrong = _wrong_places(value, right, tolerance)
    if not _is_reordering([value[place] for place in wrong], [right[place] for place in wrong], tolerance):
        return None
    if len(wrong) == 2:
        text = _(
            "In `{name}`, the values in places {first} and {second} seem to be swapped. "
            "Check the order that is asked for."
        )
        return Slip(text.format(name=NAME, first=wrong[0] + 1, second=wrong[1] + 1), keeps_the_work=True)
    if 2 * len(set(map(repr, right))) <= len(right):  # among a few labels, this happens by chance
        return None
    return Slip(_("`{name}` has the right values in another order. Check the order that is asked for."), True)


def _is_renaming(value: list[Any], right: list[Any]) -> bool:
    """Labels are a few whole numbers or words that recur."""
    if not all(isinstance(item, int | str) for item in value + right) or 2 * len(set(right)) > len(right):
        return False
    is_in_reach = set(value) == set(right) or {item + 1 for item in right if is_number(item)} == set(value)
    return is_in_reach and 1 < len(set(right)) == len(set(zip(value, right, strict=True)))


def _is_reordering(items: list[Any], wanted: list[Any], tolerance: float) -> bool:
    for target in wanted:
        place = next((place for place, item in enumerate(items) if agrees(item, target, tolerance)), None)
        if place is None:
            return False
        items = items[:place] + items[place + 1 :]
    return True


def _spelling(value: Any, right: Any, tolerance: float) -> Slip | None:
    if isinstance(right, frozenset) or has_another_form(value, right):
        return None
    wrong = [pair for pair in zip(leaves(value), leaves(right), strict=False) if not agrees(*pair, tolerance)]
    are_words = all(isinstance(word, str) and word.isalpha() for word in leaves(wrong))
    if wrong and are_words and all(SequenceMatcher(None, *pair).ratio() >= 0.8 for pair in wrong):
        return Slip(_("Check the spelling in `{name}`: write each word as the statement does."))
    return None


# Numbers


def _rounding(value: Any, right: Any, tolerance: float) -> Slip | None:
    needed = decimals_needed(tolerance)

    def is_shortened(number: float, wanted: float) -> bool:
        shorter = [*(_rounded(wanted, n) for n in range(needed)), *(float(cut(wanted, n)) for n in range(1, needed))]
        keeps_a_digit = abs(number - wanted) < (0.05 if number == round(number) else 0.4) * abs(wanted)
        return keeps_a_digit and any(abs(number - short) < 1e-9 for short in shorter)

    wrong = [pair for pair in _pairs(value, right) if not agrees(*pair, tolerance)]
    if not (wrong and all(is_shortened(*pair) for pair in wrong)):
        return None
    if all(n == round(n) for n, _wanted in wrong) and any(n != round(n) for n in leaves(value)):
        return None  # whoever keeps decimals elsewhere did not round this one to a whole number
    text = _("`{name}` is rounded too much. Give at least two decimals, or a fraction.")
    if needed > 2:
        text = ngettext(
            "`{name}` is rounded too much. Give at least {count} decimal, or a fraction.",
            "`{name}` is rounded too much. Give at least {count} decimals, or a fraction.",
            needed,
        ).format(name=NAME, count=needed)
    if isinstance(right, list) and not is_collection(right[0]):
        place = _wrong_places(value, right, tolerance)[0] + 1
        text += " " + _("Start with value number {place} of {count}.").format(place=place, count=len(right))
    return Slip(text, keeps_the_work=True)


def _rounded(number: float, decimals: int) -> float:
    """With halves going up, as on paper."""
    return float(cut(number + math.copysign(0.5 / 10**decimals, number), decimals))


_SIGN = N_("Check the signs in `{name}`: the size is right, but not the sign. Is a subtraction the wrong way round?")
_AS_A_PERCENTAGE = N_("`{name}` looks like a percentage, where a share between 0 and 1 is asked for.")
_AS_A_SHARE = N_("`{name}` looks like a share between 0 and 1, where a percentage is asked for.")
_POINT = N_("`{name}` has the right digits, but not the right size. Check the decimal point and the zeros.")
_SQUARED = N_("`{name}` looks like a square. Did you forget a square root?")
_ROOT = N_("`{name}` looks like a square root. Did you take a root that is not asked for, or forget to square?")
_COMPLEMENT = N_("`{name}` looks like the share of the other cases. Check which ones you have to count.")
_INVERSE = N_("`{name}` looks like a fraction upside down. Check what is divided by what.")
_BASE = N_("`{name}` is off by the factor between two kinds of logarithm. Check the base.")
_MULTIPLE = N_("`{name}` is too large by a whole factor. Is a division missing, or is something counted again?")
_PART = N_("`{name}` is too small by a whole factor. Is there a division too many, or a factor missing?")


def _relations(wanted: Sequence[float]) -> Iterator[tuple[str, int, Callable[[float], float]]]:
    """What a slip does to a right number, the likeliest first, with how much more easily than usual luck does so."""
    are_shares = all(0 <= number <= 1 for number in wanted)
    if all(0 <= number <= 100 for number in wanted) and not are_shares:
        yield _AS_A_SHARE, 1, partial(mul, 0.01)
    yield from ((_POINT, 1, partial(mul, 10**power)) for power in (1, -1, 2, -2, 3, -3))
    if are_shares:
        yield _COMPLEMENT, 1, lambda number: 1 - number
    if all(number >= 0 for number in wanted):
        yield _SQUARED, 1, lambda number: number**2
        yield _ROOT, 1, math.sqrt
    if all(abs(number) > 1e-9 for number in wanted):
        yield _INVERSE, 1, lambda number: 1 / number
    if any(_last_digit(number) < 1e-3 for number in wanted):  # a logarithm's decimals do not end
        yield from ((_BASE, 8, partial(mul, factor)) for factor in (math.log(2), math.log10(2)))
    for factor in range(2, LARGEST_FACTOR + 1):
        yield _MULTIPLE, factor - 1, partial(mul, factor)
        yield _PART, factor * (factor - 1), partial(mul, 1 / factor)


def _relation(value: Any, right: Any, tolerance: float) -> Slip | None:
    """The same slip in every number, or in the only wrong one."""
    pairs = _pairs(value, right)
    wrong = [pair for pair in pairs if not agrees(*pair, tolerance)]
    if not wrong:
        return None
    if all(agrees(-number, wanted, tolerance) for number, wanted in wrong):
        return Slip(_(_SIGN), keeps_the_work=True)
    as_shares = (0 <= wanted <= 1 and agrees(number / 100, wanted, tolerance) for number, wanted in pairs)
    if all(as_shares) and max(number for number, _wanted in pairs) > 1:
        return Slip(_(_AS_A_PERCENTAGE), keeps_the_work=True)
    odds = math.prod(_odds(*pair) for pair in set(wrong))
    for text, ease, change in _relations([wanted for _number, wanted in pairs]):
        if odds >= LEAST_ODDS * ease and all(_is_written(number, change(wanted)) for number, wanted in pairs):
            return Slip(_(text), keeps_the_work=True)
    gaps = [number - wanted for number, wanted in pairs]
    if len({wanted for _number, wanted in pairs}) > 2 and max(gaps) - min(gaps) <= 2 * tolerance < abs(gaps[0]):
        text = _("All the values of `{name}` are off by the same amount. Check what they have in common.")
        return Slip(text, keeps_the_work=abs(gaps[0]) <= max(abs(wanted) for _number, wanted in pairs))
    return None


def _last_digit(number: float) -> float:
    """The unit of the last decimal that is written: 0.01 for 2.25. A fraction counts as having six."""
    return next((10.0**-n for n in range(6) if abs(number - round(number, n)) < 1e-9), 1e-6)


def _is_written(number: float, exact: float) -> bool:
    """Whether it is the exact value, rounded or cut to two decimals or to three digits."""
    reach = max(min(_last_digit(number), max(0.01, abs(exact) / 300)), abs(exact) / 2000)
    return abs(number - exact) < 0.55 * reach or (abs(exact) - reach < abs(number) <= abs(exact) and number * exact > 0)


def _odds(number: float, wanted: float) -> float:
    """About how many other numbers, as precise as this one and no farther off, the student could have written."""
    if not number:
        return 1
    return max(
        1, max(abs(number - wanted), min(abs(number), abs(wanted))) / max(_last_digit(number), abs(number) / 1e3)
    )


def _near_miss(value: Any, right: Any, tolerance: float) -> Slip | None:
    def may_be_rounding(number: float, wanted: float) -> bool:
        """Not for a fraction, where nothing was rounded, nor for a right value that needs no rounding."""
        is_near = abs(number - wanted) <= min(tolerance + 3 * min(tolerance, 0.005), abs(wanted) / 5)
        return is_near and _last_digit(number) > 1e-6 and _last_digit(wanted) < 0.01

    pairs = _pairs(value, right)
    wrong = [pair for pair in pairs if not agrees(*pair, tolerance)]
    if wrong and all(may_be_rounding(*pair) for pair in wrong):
        return Slip(_("`{name}` is close, but not close enough. Check your arithmetic, with more decimals on the way."))
    if len(pairs) != 1 or not wrong:
        return None
    ((number, wanted),) = wrong
    if slip := _in_the_digits(number, wanted):
        return slip
    if abs(number - wanted) <= abs(wanted) / 10 or (_last_digit(wanted) == 1 == abs(number - wanted) and wanted > 2):
        return Slip(_("`{name}` is not far off. Go over your working: is something left out, miscounted or miscopied?"))
    return None


def _in_the_digits(number: float, wanted: float) -> Slip | None:
    decimals = round(-math.log10(min(_last_digit(number), max(_last_digit(wanted), 0.01))))
    written = f"{number:.{decimals}f}".replace(".", "")
    for shortened in (wanted, float(cut(wanted, decimals))):
        exact = f"{shortened:.{decimals}f}".replace(".", "")
        if len(written) != len(exact) or len(exact.lstrip("-0")) < 2:
            continue
        differing = [place for place in range(len(exact)) if written[place] != exact[place]]
        if len(differing) == 2 and differing[1] == differing[0] + 1 and sorted(written) == sorted(exact):
            return Slip(_("Two digits of `{name}` seem to be swapped. Compare it with what you have on paper."), True)
        if len(differing) == 1 and _is_a_stray_digit(written, exact, differing[0]):
            return Slip(_("Just one digit of `{name}` is wrong. Check your arithmetic, and what you copied."))
    return None


def _is_a_stray_digit(written: str, exact: str, place: int) -> bool:
    """Short numbers often share digits by chance, so a wrong first digit must look like a lost carry."""
    if exact[:place].strip("-0"):
        return len(exact.lstrip("-0")) > 2
    is_a_carry = abs(ord(written[place]) - ord(exact[place])) == 1
    return is_a_carry and bool(exact[place + 1 :].strip("0"))


def _items(value: Any, right: Any, tolerance: float) -> Slip | None:
    """A list that is right for the most part."""
    if not isinstance(right, list) or has_another_form(value, right) or len(right) < 2:
        return None
    wrong = _wrong_places(value, right, tolerance)
    if len(wrong) == 1:
        text = _("In `{name}`, only value number {place} of {count} is wrong. Work that one out again.")
        if is_collection(right[0]):
            text = _("In `{name}`, only row {place} of {count} is wrong. Work that one out again.")
        return Slip(text.format(name=NAME, place=wrong[0] + 1, count=len(right)))
    if len(wrong) == 2 < len(right):
        text = _(
            "In `{name}`, only the values in places {first} and {second} are wrong. Look for a slip that affects both."
        )
        return Slip(text.format(name=NAME, first=wrong[0] + 1, second=wrong[1] + 1))
    if len(wrong) > 2 and wrong[0] > 1 and len(wrong) == len(right) - wrong[0]:
        text = _("`{name}` goes wrong at value number {place}, and stays wrong. One slip there may explain the rest.")
        return Slip(text.format(name=NAME, place=wrong[0] + 1))
    pairs = _pairs(value, right)
    if pairs and all(abs(number - wanted) <= abs(wanted) / 5 + tolerance for number, wanted in pairs):
        return Slip(_("The values of `{name}` are not far off. Is there a slip in a count or a sum that they share?"))
    return None
