"""nbval does not compare pictures, but it would take ours for text: they are in HTML, to have an alternative text."""

from typing import Any

from nbval.plugin import IPyNbCell


def pytest_runtest_setup(item: Any) -> None:
    if not isinstance(item, IPyNbCell):
        return
    compare = item.compare_outputs

    def compare_without_stills(fresh: list[Any], stored: list[Any]) -> bool:
        for output in fresh:
            if output.get("data", {}).get("text/html", "").startswith('<div class="dmlab-still"'):
                del output["data"]["text/html"]
        return compare(fresh, stored)

    item.compare_outputs = compare_without_stills
