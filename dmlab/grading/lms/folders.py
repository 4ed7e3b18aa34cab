"""No LMS: a folder, a zip or a notebook for each student, named after them."""

import re

from dmlab.grading.lms.system import Delivery, Known, Sorted, System, renamed
from dmlab.grading.marks.submitted import stamped_time
from dmlab.grading.repair.archives import File


def _sort(files: list[File], known: Known) -> Sorted:
    deliveries: dict[str, Delivery] = {}
    strays = []
    for file in files:
        name, *inside = file.path.parts
        if not inside:
            name = file.path.stem
            for notebook in known.notebooks:
                name = re.sub(rf"[-_ ]*{re.escape(notebook)}( ?\(\d+\))?[-_ ]*", "_", name).strip("_")
            if file.path.suffix.lower() not in (".ipynb", ".zip", ".html", ".py", ".pdf") or not name:
                strays.append(file)
                continue
        delivery = deliveries.setdefault(name, Delivery("folder", name, name, full_name=name))
        delivery.files.append(renamed(file, *(inside or file.path.parts)))
    return deliveries, strays


SYSTEM = System("folder", _sort, time=lambda files, counted: stamped_time(files)[0])
