"""An assignment's look-alike work, as groups: a ring that shares one source is one finding, however large it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scipy.cluster.hierarchy import DisjointSet

from dmlab.grading.copying.essays import alike_essays
from dmlab.grading.copying.given import Given
from dmlab.grading.copying.material import Material, Work, material_in, works
from dmlab.grading.copying.notebooks import alike_notebooks
from dmlab.grading.folder import Course
from dmlab.grading.marks.rule import Standing
from dmlab.grading.marks.standings import Results


@dataclass(frozen=True)
class Part:
    """Two answers to one question."""

    name: str
    text: str
    other: str
    level: int | None = None  # of the agreement between two pieces of code
    is_wrong: bool = False  # for both


@dataclass
class Comparison:
    students: list[Standing]
    others: list[Standing]  # none for the solutions
    parts: tuple[Part, ...]


@dataclass
class Group:
    essay: str  # the question's name; empty for code
    given: Given
    comparisons: list[Comparison] = field(default_factory=list)

    @property
    def students(self) -> list[Standing]:
        every = {s.student: s for found in self.comparisons for s in [*found.others, *found.students]}
        return sorted(every.values(), key=lambda standing: standing.name.casefold())

    @property
    def is_of_solutions(self) -> bool:
        return not all(found.others for found in self.comparisons)


_Link = tuple[int, int, tuple[Part, ...]]  # two writers, of whom the second is negative for the solutions


def _grouped(links: list[_Link], writers: Sequence[Work], essay: str, given: Given) -> Iterator[Group]:
    """Everyone is shown beside someone, but only the links that join a group are kept."""
    rings = DisjointSet(range(-1, len(writers)))
    joining = [link for link in sorted(links, key=lambda link: link[1] >= 0) if rings.merge(link[0], max(link[1], -1))]
    groups: dict[int, Group] = {}
    shown: dict[tuple[int, tuple[Part, ...]], Comparison] = {}
    for one, other, parts in joining:
        if (other, parts) not in shown:  # students with the very same text share a comparison
            shown[other, parts] = Comparison([], writers[other].students if other >= 0 else [], parts)
            groups.setdefault(rings[one], Group(essay, given)).comparisons.append(shown[other, parts])
        shown[other, parts].students += writers[one].students
    yield from groups.values()


def groups_among(writers: Sequence[Work], material: Material) -> Iterator[Group]:
    notebooks, first = [*material.solutions, *(work.code for work in writers)], len(material.solutions)
    links: list[_Link] = []
    for one, other, agreement in alike_notebooks(notebooks, first, material.given):
        pairs = ((name, notebooks[one][name], notebooks[other][name], level) for name, level in agreement.items())
        parts = tuple(Part(name, a.source, b.source, level, a.is_wrong and b.is_wrong) for name, a, b, level in pairs)
        links.append((one - first, other - first, parts))
    yield from _grouped(links, writers, "", material.given)
    for name, models in material.models.items():
        texts, first = [*models, *(work.essays.get(name, "") for work in writers)], len(models)
        found = alike_essays(texts, first, material.given)
        links = [(one - first, other - first, (Part(name, texts[one], texts[other]),)) for one, other in found]
        yield from _grouped(links, writers, name, material.given)


def groups_in(course: Course, found: Results) -> list[Group]:
    """Those that repeat the solutions come first, then the largest."""
    groups: list[Group] = []
    for master in found.masters:
        material = material_in(course, found.assignment, master)
        groups += groups_among(list(works(course, found, master, material)), material)
    return sorted(groups, key=lambda group: (not group.is_of_solutions, -len(group.students)))
