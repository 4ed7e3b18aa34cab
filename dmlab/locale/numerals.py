"""Numbers with the decimal mark and the percent sign of a language."""

from functools import cache
from numbers import Number
from string import Formatter
from typing import Any


@cache
def symbols(code: str) -> dict[int, str]:
    """What replaces each sign in a number that Python has formatted."""
    from babel.numbers import format_percent, get_decimal_symbol, get_group_symbol

    percent = format_percent(0, locale=code).replace("0", "")  # French puts a space before it
    return str.maketrans({".": get_decimal_symbol(code), ",": get_group_symbol(code), "%": percent})


class Translation(str):
    """A message whose `format` writes numbers as its language does.

    Only a field with a format, such as `{gain:.2f}`, is a quantity. A bare field may hold a name from a user's
    table, and a field between backticks is code, so both are left as Python writes them.
    """

    language: str

    def format(self, /, *arguments: Any, **values: Any) -> str:
        return _LocalFormatter(self.language).vformat(self, arguments, values)


class _LocalFormatter(Formatter):
    def __init__(self, code: str) -> None:
        self.code, self.backticks = code, 0

    def parse(self, format_string: Any) -> Any:
        for part in super().parse(format_string):
            self.backticks += part[0].count("`")
            yield part

    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        is_quantity = format_spec and isinstance(value, Number) and self.backticks % 2 == 0
        return text.translate(symbols(self.code)) if is_quantity else text
