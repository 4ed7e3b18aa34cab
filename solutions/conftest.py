"""nbval does not compare pictures, but it would take ours for text: they are in HTML, to have an alternative text."""

import re
from typing import Any

from nbval.plugin import IPyNbCell

STILL = re.compile(r'<div class="dmlab-still"><img alt="([^"]*)"[^>]*></div>')


def pytest_runtest_setup(item: Any) -> None:
    if not isinstance(item, IPyNbCell):
        return
    compare = item.compare_outputs

    def compare_without_stills(fresh: list[Any], stored: list[Any]) -> bool:
        for data in (output["data"] for output in fresh if "text/html" in output.get("data", ())):
            if data["text/html"].startswith('<div class="dmlab-still"'):
                del data["text/html"]
            else:  # in a folded answer, the build stores a picture's description
                data["text/html"] = STILL.sub(r"<pre>Figure: \1</pre>", data["text/html"])
        return compare(fresh, stored)

    item.compare_outputs = compare_without_stills
