"""How far a student has got in each notebook of a folder, read from the saved files."""

import json
import re
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.host import UNREADABLE, host_of
from dmlab.kit.checks.results import results
from dmlab.locale import _, ngettext


@dataclass(frozen=True)
class Progress:
    file: str
    title: str
    language: str | None
    saved_at: float
    is_begun: bool
    earned: float
    total: float
    empty_essays: int

    @property
    def state(self) -> str:
        if not self.is_begun:
            return _("not begun")
        points = ngettext("{earned:g} of {total:g} point", "{earned:g} of {total:g} points", ceil(self.total))
        parts = [points.format(earned=self.earned, total=self.total) if self.total else _("begun")]
        if self.empty_essays:
            empty = ngettext(
                "{count} written answer still empty", "{count} written answers still empty", self.empty_essays
            )
            parts.append(empty.format(count=self.empty_essays))
        return ", ".join(parts)


def progress_in(folder: Path) -> list[Progress]:
    """That of each dmlab notebook, by file name. A notebook that is damaged, or is not dmlab's, is passed over."""
    return [found for path in sorted(folder.glob("*.ipynb")) if (found := _progress_of(path))]


def left_off(chapters: list[Progress]) -> Progress | None:
    """The notebook that was last worked on, or else the first."""
    begun = [chapter for chapter in chapters if chapter.is_begun]
    return max(begun, key=lambda chapter: chapter.saved_at) if begun else next(iter(chapters), None)


def _progress_of(path: Path) -> Progress | None:
    try:
        notebook = json.loads(path.read_bytes())
        host, cells = host_of(notebook), notebook["cells"]
        if not host.chapter:
            return None
        answers = [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]
        untouched = [cell for cell in answers if _is_untouched(cell)]
        was_used = "place" in notebook["metadata"].get("dmlab", {}) or any(c.get("execution_count") for c in cells)
        return Progress(
            path.name,
            _title(cells, path, host.chapter),
            host.language,
            path.stat().st_mtime,
            is_begun=was_used or len(untouched) < len(answers),
            earned=sum(result.earned for result in results(host.verdicts, {}, host.written).values()),
            total=sum(points for cell, points in host.points.items() if cell.endswith(CHECK_SUFFIX)),
            empty_essays=sum(bool(cell["metadata"]["nbgrader"].get("grade")) for cell in untouched),
        )
    except UNREADABLE:
        return None


def _is_untouched(cell: dict[str, Any]) -> bool:
    """nbgrader's checksum is that of the stub, in whichever language it was handed out."""
    node = from_dict({**cell, "source": "".join(cell["source"])})
    return not node.source.strip() or compute_checksum(node) == node.metadata.nbgrader.get("checksum")


def _title(cells: list[dict[str, Any]], path: Path, chapter: str) -> str:
    """The first heading, without its subtitle. A renamed copy goes by its file's name, to tell it from the original."""
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    heading = re.search(r"(?m)^# +([^:\n]+)", prose)
    return heading[1].strip() if heading and path.stem == chapter else path.stem
