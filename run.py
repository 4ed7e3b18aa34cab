"""Install the course into .venv, then run it. Needs nothing but Python 3.11 or later.

python run.py start     open the course in JupyterLab
python run.py test      run the tests
python run.py ...       any other dmlab command
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from itertools import pairwise
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = Path("dmlab-work")
# This file runs before the package's catalogues are installed.
FRENCH = {
    "Installing the course into {0}. This takes a minute or two.": (
        "Installation du cours dans {0}. Cela prend une minute ou deux."
    ),
    "The installation stopped; the lines above say why. Run the same command to try again.": (
        "L'installation s'est arrêtée ; les lignes ci-dessus disent pourquoi. Relancez la même commande."
    ),
    "Your work has moved to a newer handout. Start from there: {0}": (
        "Votre travail a été déplacé dans un dossier plus récent. Démarrez depuis celui-ci : {0}"
    ),
    "Is this your work, to go on with here? {0} [Y/n] ": "Est-ce votre travail, à poursuivre ici ? {0} [O/n] ",
    "JupyterLab is still open on {0}. Save your work, stop it, and run this command again.": (
        "JupyterLab est encore ouvert sur {0}. Enregistrez, arrêtez-le, puis relancez cette commande."
    ),
    "Your work was moved from {0} to {1}.": "Votre travail a été déplacé de {0} vers {1}.",
}
OPEN_FOLDERS = """
import json
from jupyter_server.serverapp import list_running_servers
print(json.dumps([server["root_dir"] for server in list_running_servers()]))
"""


def facts(folder: Path) -> dict[str, str]:
    """What a handout says of itself. Those of version 0.1.0 say nothing."""
    path = folder / "handout.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def said(message: str, *values: object) -> str:
    return (FRENCH[message] if facts(HERE).get("language") == "fr" else message).format(*values)


def python_of(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def other_handouts() -> list[Path]:
    """Those of the same course and user nearby, the newest first. Unzipping may wrap each in a folder of its own."""
    nearby = [*HERE.parent.glob("*/run.py"), *HERE.parent.glob("*/dmlab-handout/run.py"), HERE.parent / "run.py"]
    if HERE.name == "dmlab-handout":
        nearby += [*HERE.parent.parent.glob("*/dmlab-handout/run.py"), HERE.parent.parent / "dmlab-handout/run.py"]
    found = []
    for folder in {path.parent for path in nearby if path.is_file()} - {HERE}:
        if any(folder.glob("dmlab_course-*.whl")) and folder.stat().st_uid == HERE.stat().st_uid:
            courses = {facts(one)["course"] for one in (folder, HERE) if facts(one)}
            shared = any((folder / "notebooks" / path.name).exists() for path in HERE.glob("notebooks/*.ipynb"))
            found += [folder] * (len(courses) == 1 and bool((facts(folder) and facts(HERE)) or shared))
    return sorted(found, key=lambda folder: facts(folder).get("made", ""), reverse=True)


def take_over_work(others: list[Path], python: Path) -> None:
    """The work follows the newest handout, so that there is only ever one copy, and older folders can be deleted."""
    at_work = [folder for folder in others if any((folder / WORK).glob("*.ipynb"))]
    for folder in sorted(at_work, key=lambda one: -max(path.stat().st_mtime for path in (one / WORK).glob("*.ipynb"))):
        if facts(folder).get("made", "") > facts(HERE).get("made", ""):
            sys.exit(said("Your work has moved to a newer handout. Start from there: {0}", folder))
        question = said("Is this your work, to go on with here? {0} [Y/n] ", folder / WORK)
        if sys.stdin.isatty() and input(question).strip().lower().startswith("n"):
            continue
        listed = subprocess.run([python, "-c", OPEN_FOLDERS], capture_output=True, check=True)
        if any(Path(root).resolve() == (folder / WORK).resolve() for root in json.loads(listed.stdout)):
            problem = "JupyterLab is still open on {0}. Save your work, stop it, and run this command again."
            sys.exit(said(problem, folder / WORK))
        for path in folder.glob("notebooks*/**/*"):  # chapters that this handout leaves out can still be checked
            if path.is_file() and not (copy := HERE / path.relative_to(folder)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        shutil.move(folder / WORK, WORK)
        note = said("Your work has moved to a newer handout. Start from there: {0}", HERE)
        (folder / "your-work-has-moved.txt").write_text(note + "\n", encoding="utf-8")
        (folder / "run.py").write_text(f"raise SystemExit({note!a})\n")  # or it would start afresh there
        print(said("Your work was moved from {0} to {1}.", folder / WORK, WORK.resolve()), flush=True)
        return


def environment(others: list[Path]) -> Path:
    """A later handout uses the one that an earlier has installed, for as long as that is there."""
    return next((folder for folder in (HERE, *others) if (folder / ".venv" / "installed").exists()), HERE) / ".venv"


def install(venv: Path, testing: bool) -> None:
    """Install the checkout, or the wheel that lies beside this file in a handout, unless that is already done."""
    constraints, python = HERE / "constraints.txt", python_of(venv)
    if wheel := facts(HERE).get("wheel"):
        with zipfile.ZipFile(HERE / wheel) as archive:  # its list of files and digests, whenever it was packed
            recipe = archive.read(next(name for name in archive.namelist() if name.endswith(".dist-info/RECORD")))
    else:
        recipe = (HERE / "pyproject.toml").read_bytes()
    digest = hashlib.sha256(recipe + constraints.read_bytes() + bytes(venv)).hexdigest()
    stamp = venv / ("installed-test" if testing else "installed")
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(said("Installing the course into {0}. This takes a minute or two.", venv), flush=True)
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "uv"], check=True)
    target = [wheel] if wheel else ["--editable", ".[test]" if testing else "."]
    options = ["--quiet", "--compile-bytecode", "--python", str(python), "--constraint", constraints.name]
    if not testing:  # students have no compiler; one of the tests' peers has no wheel, but needs none
        options += ["--only-binary", ":all:", *([] if wheel else ["--no-binary", "dmlab-course"])]
    options += ["--reinstall-package", "dmlab-course"]
    subprocess.run([python, "-m", "uv", "pip", "install", *options, *target], check=True, cwd=HERE)
    stamp.write_text(digest)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before any installer has checked)
        sys.exit("dmlab needs Python 3.11 or later; this is " + sys.version.split()[0])
    testing, is_handout = arguments[:1] == ["test"], not (HERE / "pyproject.toml").exists()
    others = other_handouts() if is_handout else []
    venv = environment(others)
    try:
        install(venv, testing)
    except subprocess.CalledProcessError:
        sys.exit(said("The installation stopped; the lines above say why. Run the same command to try again."))
    names_a_folder = any(word[:1] != "-" and last not in ("--lang", "--port") for last, word in pairwise(arguments))
    if arguments[:1] == ["start"] and not (names_a_folder or WORK.exists() or "--help" in arguments):
        take_over_work(others, python_of(venv))
    os.environ["PATH"] = str(python_of(venv).parent) + os.pathsep + os.environ.get("PATH", "")
    if is_handout:  # with the notebooks that the instructor released
        os.environ["DMLAB_NOTEBOOKS"] = str(HERE / "notebooks")
    python = str(python_of(venv))
    if testing:
        os.chdir(HERE)
        command = [python, "-m", "pytest", "-n", "auto", *arguments[1:]]
    else:
        command = [python, "-m", "dmlab", *arguments]
    if os.name != "nt":
        os.execv(python, command)  # so that Ctrl-C and kill reach the command itself
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
