"""The feedback pages as one zip, named so that the LMS gives each student their own."""

import io
import zipfile
from pathlib import Path

from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.marks.originals import receipt_path
from dmlab.grading.marks.standings import AWAITING, Results
from dmlab.locale import _


def write_feedback_zip(course: Course, found: Results, pages: dict[str, Path]) -> list[str]:
    """Write the zip, and give the lines to show the instructor."""
    archive, path = io.BytesIO(), Path("exports", f"{found.assignment}-feedback.zip")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
        for student, page in pages.items():
            prefix = course.load(receipt_path(course, found.assignment, student)).get("prefix") or f"{student}_"
            package.writestr(f"{prefix}feedback.html", page.read_bytes())
    write_atomically(path, archive.getvalue())
    lines = [_("Wrote {path}.").format(path=path)]
    if waiting := sum(standing.state == AWAITING for standing in found.standings.values()):
        text = _("Pages with answers that are not marked yet: {count}. Run this again after marking.")
        lines.append(text.format(count=waiting))
    return lines
