import os
import re
import shutil

import nbformat
import pytest
from babel.messages.extract import extract_from_file

import dmlab
from dmlab.authoring.catalogues import Catalogue, fixed_parts
from dmlab.locale import ngettext, speaking
from dmlab.views.bell import DAY, YEAR, _duration
from tests.support import CHAPTERS, DMLAB, ROOT, run, student
from tests.test_exercises import judged

METHODS = {".py": "python", ".html": "jinja2.ext:babel_extract"}
FIXED_MESSAGES = {"_": None, "N_": None}


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_editions_share_code_ids_and_points(chapter):
    french = student(chapter, "fr")
    for ours, theirs in zip(student(chapter).cells, french.cells, strict=True):
        points = [found.metadata.get("nbgrader", {}).get("points") for found in (ours, theirs)]
        assert (ours.id, points[0]) == (theirs.id, points[1])
        in_french = ours.source.replace("# YOUR CODE HERE", "# VOTRE CODE ICI")
        assert (in_french == theirs.source) == (ours.cell_type == "code")
    assert not re.search("Barème|Réponse type", "".join(found.source for found in french.cells))


def test_a_french_notebook_gets_french_diagnoses(monkeypatch):
    monkeypatch.chdir(ROOT / "notebooks" / "fr")
    message = str(judged("04_kmeans", "assign", "def assign(X, c): return ((X[:, None] - c) ** 2).sum(2).argmax(1)"))
    assert "argmin" in message
    assert not re.search(r"\b(farthest|yours|checks|Smallest)\b", message)
    with pytest.raises(dmlab.InputError, match="ligne"):
        dmlab.KMeans(2).fit([])


@pytest.mark.parametrize(
    ("french", "same"),
    [
        ("Sur 1\u00a0000 lignes, $W_{\\text{fin}}$ vaut 0,94 : voir `fit`, {name} et [ici](05_cah.ipynb).", True),
        ("Sur 100 lignes, $W_{\\text{fin}}$ vaut 0,94 : voir `fit`, {name} et [ici](05_cah.ipynb).", False),
        ("Sur 1\u00a0000 lignes, $B_{\\text{fin}}$ vaut 0,94 : voir `fit`, {name} et [ici](05_cah.ipynb).", False),
        ("Sur 1\u00a0000 lignes, $W_{\\text{fin}}$ vaut 0,94 : voir `ajuster`, {name} et [ici](05_cah.ipynb).", False),
        ("Sur 1\u00a0000 lignes, $W_{\\text{fin}}$ vaut 0,94 : voir `fit`, {nom} et [ici](05_cah.ipynb).", False),
        ("Sur 1\u00a0000 lignes, $W_{\\text{fin}}$ vaut 0,94 : voir `fit`, {name} et [ici](06_trees.ipynb).", False),
    ],
)
def test_what_a_translation_may_not_change(french, same):
    english = "On 1,000 rows, $W_{\\text{end}}$ is 0.94: see `fit`, {name} and [this](05_cah.ipynb)."
    assert (fixed_parts(english, "en") == fixed_parts(french, "fr")) is same


def test_missing_and_outdated_translations_are_faults(tmp_path):
    Catalogue(tmp_path / "a.po", "fr", ("Two groups.",)).update({"Two groups.": "Deux groupes."})
    assert list(Catalogue(tmp_path / "a.po", "fr", ("Two groups.",)).faults()) == []
    assert list(Catalogue(tmp_path / "a.po", "fr", ("Three groups.",)).faults()) == [
        "fr/a.po: not translated: 'Three groups.'",
        "fr/a.po: no longer used: 'Two groups.'",
    ]


@pytest.mark.exhaustive
def test_a_third_language_needs_only_catalogues(tmp_path):
    """Polish has three plural forms, where English has two."""
    for folder in ("dmlab", "solutions/source"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "dmlab/locale/pl").mkdir()
    (tmp_path / "dmlab/locale/pl/common.po").touch()

    def command(*arguments, check=True):
        return run([*DMLAB, *arguments], tmp_path, check, env={**os.environ, "PYTHONPATH": str(tmp_path)})

    def translate(catalogue, wanted, text, translation):
        path = tmp_path / catalogue
        path.parent.mkdir(exist_ok=True)
        Catalogue(path, "pl", wanted).update({text: translation})

    title, marks = student("01_bell").cells[0].source.partition("\n")[0], ("{marks} mark", "{marks} marks")
    translate("solutions/source/pl/01_bell.po", (title,), title, "# 1. Podziały")
    translate("dmlab/locale/pl/a.po", (marks,), marks, ("{marks} punkt", "{marks} punkty", "{marks} punktów"))
    translate("dmlab/locale/pl/b.po", ("YOUR ANSWER HERE",), "YOUR ANSWER HERE", "TWOJA ODPOWIEDŹ")
    assert "corrections" in command("build", "01_bell").stdout
    built = nbformat.read(tmp_path / "notebooks/pl/01_bell.ipynb", 4)
    assert built.metadata.dmlab.language == "pl"
    assert built.cells[0].source.startswith("# 1. Podziały")
    assert "TWOJA ODPOWIEDŹ" in [cell.source for cell in built.cells]
    assert 'msgstr ""' in (tmp_path / "dmlab/locale/pl/bell.po").read_text("utf-8")

    command("sheet", "04_kmeans", "--lang", "pl")
    keys = next(tmp_path.glob("*/keys.html")).read_text("utf-8")
    assert [text for text in ('lang="pl"', "2 punkty", "--lang pl", "Answer keys") if text not in keys] == []


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en", ["0 marks", "1 mark", "2 marks"]), ("fr", ["0 point", "1 point", "2 points"])],
)
def test_plurals_follow_the_language(language, expected):
    with speaking(language):
        assert [ngettext("{marks} mark", "{marks} marks", n).format(marks=n) for n in range(3)] == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en", ["1 year", "1 day", "1.5 days", "2 days"]), ("fr", ["1 an", "1 jour", "1,5 jour", "2 jours"])],
)
def test_a_rounded_count_takes_the_form_of_what_is_shown(language, expected):
    with speaking(language):
        assert [_duration(seconds) for seconds in (1.001 * YEAR, DAY, 1.5 * DAY, 1.9999 * DAY)] == expected


def test_no_count_is_followed_by_a_fixed_plural():
    verbs = {"is", "as", "has", "its", "joins", "keeps", "loses", "restarts", "starts", "leaves."}
    folders = ("views", "problems", "exercises", "kit/display", "authoring", "course/templates")
    files = [path for folder in folders for path in (ROOT / "dmlab" / folder).rglob("*") if path.suffix in METHODS]
    texts = [found[1] for path in files for found in extract_from_file(METHODS[path.suffix], path, FIXED_MESSAGES)]
    assert len(texts) > 1000
    assert [text for text in texts if set(re.findall(r"\{(?!values)[a-z_]+\} (\w+s\b\.?)", text)) - verbs] == []


@pytest.mark.parametrize(
    ("language", "forms", "fault"),
    [
        ("fr", ("{n} ligne", "{n} lignes", "{n} lignes"), None),
        ("fr", ("{n} ligne", "", "{n} lignes"), "not translated"),
        ("fr", ("{n} ligne", "{m} lignes", "{n} lignes"), "lacks ['{n}'] and adds ['{m}']"),
        ("fr", ("une ligne", "{n} lignes", "{n} lignes"), "lacks ['{n}']"),  # it would be shown for 0 too
        ("de", ("eine Zeile", "{n} Zeilen"), None),
        ("de", ("eine {m}", "{n} Zeilen"), "adds ['{m}']"),
    ],
)
def test_every_form_of_a_plural_is_checked(tmp_path, language, forms, fault):
    message = ("one row", "{n} rows")
    catalogue = Catalogue(tmp_path / "a.po", language, (message,))
    catalogue.update({message: forms})
    assert [fault in found for found in catalogue.faults()] == ([True] if fault else [])


def test_a_word_answered_in_french_is_not_taken_for_an_error_of_reasoning():
    exercises = dmlab.Chapter("06_trees").exercises
    days = "saturday = 'Non'\nplaying_days = 24\nsunday = "
    assert [exercises["new_day"].try_answer(days + word).status for word in ("'oui'", "'non'")] == ["right", "wrong"]
    dmlab.set_language("fr")
    assert "traduit" in str(exercises["new_day"].try_answer(days + "'vrai'"))
