"""The installed package, packed again for a handout."""

from importlib.metadata import distribution, distributions
from pathlib import Path

from wheel.wheelfile import WheelFile

from dmlab.grading.repair.archives import folder_files
from dmlab.paths import CHECKOUT, PACKAGE

NAME = "dmlab-course"
JUPYTER_FILES = PACKAGE / "course" / "jupyter"
# Where Jupyter looks for each folder of those files, under the environment's prefix. pyproject.toml says the same.
_INSTALLED_IN = {"labextensions": "share/jupyter", "jupyter_server_config.d": "etc/jupyter"}


def set_up_file(name: str) -> bytes:
    installed = (file for file in distribution(NAME).files or () if file.parts[-2:] == ("dmlab", name))
    path = CHECKOUT / name if (CHECKOUT / "solutions").is_dir() else Path(str(next(installed).locate()))
    return path.read_bytes()


def write_wheel(folder: Path) -> Path:
    """The installed package as a wheel, so that students run the very checks that grade them. It needs no network."""
    installed = next(found for found in distributions(name=NAME) if found.read_text("METADATA"))
    stem = f"dmlab_course-{installed.version}"
    # The starter of `course new` has its solutions, and an instructor may keep its exercises.
    files = {f"dmlab/{file.path}": file for file in folder_files(PACKAGE) if not file.path.name.startswith("starter.")}
    # The handout holds its own choice of chapters, so the wheel is the same from week to week.
    files = {name: file for name, file in files.items() if not name.startswith("dmlab/notebooks/")}
    for file in folder_files(JUPYTER_FILES):
        files[f"{stem}.data/data/{_INSTALLED_IN[file.path.parts[0]]}/{file.path}"] = file
    with WheelFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for name, file in files.items():
            wheel.writestr(name, file.read())
        for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
            wheel.writestr(f"{stem}.dist-info/{name}", installed.read_text(name) or "")
    return folder / f"{stem}-py3-none-any.whl"
