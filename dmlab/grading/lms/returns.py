"""The feedback pages as one zip, named so that the LMS gives each student their own."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

from dmlab.files import write_atomically
from dmlab.grading.lms.systems import SYSTEMS
from dmlab.grading.marks.record import Attempt
from dmlab.grading.marks.rule import Standing
from dmlab.grading.marks.standings import Results
from dmlab.locale import _, ngettext


def write_feedback_zip(found: Results, pages: dict[str, Path]) -> list[str]:
    """Write the zip, and give the lines to show the instructor."""
    readers: dict[tuple[str, str], list[Standing]] = defaultdict(list)  # a group's members share one file
    for standing in map(found.standings.__getitem__, pages):
        attempt = standing.record.hand_in.attempt or Attempt("")
        readers[attempt.system, attempt.feedback or SYSTEMS[attempt.system].feedback.format(standing.student)].append(
            standing
        )
    archive, path, lines = io.BytesIO(), Path("exports", f"{found.assignment}-feedback.zip"), []
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
        for (system, name), standings in readers.items():
            first = standings[0]
            is_common = all(
                (s.mark, s.scores, s.comments) == (first.mark, first.scores, first.comments) for s in standings
            )
            if is_common and (content := SYSTEMS[system].wrap(pages[first.student].read_bytes(), name)):
                package.writestr(name, content)
            else:
                text = _("{student}: the LMS cannot deliver this page from a zip. Send {path} yourself.")
                lines += [text.format(student=s.student, path=pages[s.student]) for s in standings]
    write_atomically(path, archive.getvalue())
    lines.append(_("Wrote {path}.").format(path=path))
    if waiting := sum(None in found.standings[student].scores.values() for student in pages):
        text = ngettext(
            "{count} page has answers that are not marked yet. Run this again after marking.",
            "{count} pages have answers that are not marked yet. Run this again after marking.",
            waiting,
        )
        lines.append(text.format(count=waiting))
    return lines
