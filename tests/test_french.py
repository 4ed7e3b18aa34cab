import re

import pytest

import dmlab
from dmlab.authoring.catalogues import Catalogue, fixed_parts
from tests.support import CHAPTERS, ROOT, student
from tests.test_exercises import judged


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_editions_share_code_ids_and_points(chapter):
    french = student(chapter, "fr")
    for ours, theirs in zip(student(chapter).cells, french.cells, strict=True):
        points = [found.metadata.get("nbgrader", {}).get("points") for found in (ours, theirs)]
        assert (ours.id, points[0]) == (theirs.id, points[1])
        assert (ours.source == theirs.source) == (ours.cell_type == "code")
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
