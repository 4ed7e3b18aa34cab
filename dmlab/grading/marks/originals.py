"""originals/<assignment>/<student>/: every attempt exactly as it came, and what `collect` made of the latest."""

from pathlib import Path

from dmlab.grading.folder import Course
from dmlab.grading.repair.remarks import Remark


def originals_folder(course: Course, assignment: str, student: str) -> Path:
    return course.root / "originals" / assignment / student


def receipt_path(course: Course, assignment: str, student: str) -> Path:
    return originals_folder(course, assignment, student) / "collected.json"


def collected_remarks(course: Course, assignment: str, student: str, digest: str) -> list[Remark]:
    """What `collect` had to say, unless the submitted folder has been changed since."""
    receipt = course.load(receipt_path(course, assignment, student))
    return [Remark(**remark) for remark in receipt["remarks"]] if receipt.get("submitted") == digest else []
