"""What each explorer draws agrees with its caption, and lies inside its axes. All is read back from the artists."""

import re
from collections import defaultdict

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from dmlab.kit.display import theme
from tests.drawn import EXPLORERS, frames
from tests.support import EXHAUSTIVE

READERS = {}
# Shapes that run off the axes on purpose, as (explorer, panel). The values that the captions give are elsewhere.
UNBOUNDED = {
    ("bell.Growth", 0): "the curve spans 70 orders of magnitude",
    ("distances.Ball", 1): "the ball reaches negative purchases",
    ("distances.Units", 0): "the ball may be 1,000 years wide",
    ("density.Radius", 1): "stray points need a radius far beyond the slider's",
}


def reads(name):
    return lambda reader: READERS.setdefault(name, reader)


def labelled(points):
    """All the places, sorted, and the number of the group that each is drawn in."""
    places = np.vstack(list(points))
    order = np.lexsort(places.T)
    return places[order], np.repeat(range(len(points)), [len(group) for group in points])[order]


def names_at(panel, places):
    return sorted(text.get_text() for text in panel.axes.texts for place in places if np.allclose(text.xy, place))


@reads("start.Rule")
def rule(frame, cloud):
    border, wrong = cloud.lines[0].get_xdata()[0], 0
    for line in cloud.axes.lines[:3]:
        wrong += np.sum((line.get_xdata() > border) != (line.get_label() == "Gentoo"))
    assert frame.says("than # mm", np.floor(border))
    assert frame.says(": # of", wrong)
    assert len(cloud.rings()) == wrong


@reads("bell.Browser")
def browser(frame, one, gallery):
    if not one.lines:
        assert "= 0:" in frame.caption
        return
    blocks = defaultdict(str)
    for text in one.texts:
        disc = next(line for line in one.lines[1::2] if np.nanmin(cdist(line.get_xydata(), [text.get_position()])) == 0)
        blocks[disc.get_color()] += text.get_text()
    assert frame.said(r": @\.") == "|".join(blocks.values())
    assert frame.says("= #:", np.isnan(gallery.axes.lines[0].get_xdata()).sum())
    if frame.values["alone"]:
        assert frame.says("alone: #", len(gallery.last()) / 6)


@reads("bell.Growth")
def search_time(frame, curve):
    ((n, height),) = curve.last()
    digits, power = re.search(r"= ([\d.]+)(?: × 10(\S+))?", frame.caption).groups("⁰")
    exponent = int(power.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")))
    seconds = np.log10(float(digits)) + exponent - frame.values["speed"]
    assert frame.says(r"\(#", n)
    assert height == pytest.approx(np.clip(seconds, *curve.axes.get_ylim()), abs=0.03)
    assert ("off the scale" in frame.caption) == (curve.lines[-1].get_marker() != "o")


@reads("distances.Ball")
def ball(frame, _unit, shop):
    (name,) = names_at(shop, shop.rings())
    assert frame.said(r"to A is @\.") == name
    assert frame.says(rf"d\(A, {name}\) = #", np.ptp(shop.patches[0].get_xy()[:, 0]) / 2)


@reads("distances.Units")
def units(frame, cloud, shares):
    (name,) = names_at(cloud, cloud.rings())
    assert frame.said(r"nearest is @\.") == name
    ages, outline = cloud.axes.lines[0].get_xdata(), cloud.patches[0].get_xy()
    year = ages.std() if frame.values["standardised"] else 1
    assert frame.says(f"{name} #", np.ptp(outline[:, 0]) / 2 / year)
    for other, age, bar in zip("BCDE", ages[1:], shares.patches, strict=True):
        assert frame.says(f"{other} #", abs(age - ages[0]) / year / np.sqrt(bar.get_width() / 100))


@reads("inertia.Huygens")
def huygens(frame, line, bar):
    assert frame.says("W = #", bar.patches[0].get_width())
    assert frame.says("W = #", sum(len(group) * group[:, 0].var() for group in line.clusters()))
    assert frame.says("B = #", bar.patches[1].get_width())
    assert frame.says("directly: #", bar.last()[0, 0])


@reads("kmeans.Steps")
def steps(frame, cloud, curve):
    if not frame.values["step"]:
        assert not cloud.clusters()
        return
    centres, columns = dict(cloud.crosses()), 1 if frame.values["points"] == "seven" else 2
    gaps = [(places - centres[colour])[:, :columns] for (colour, _shape), places in cloud.points().items()]
    assert frame.says("W = #", np.sum(np.vstack(gaps) ** 2))
    assert frame.says("W = #", curve.last()[0, 1])


@reads("cah.Merges")
def merges(frame, cloud, tree):
    alone = len(cloud.points().get((theme.GREY, "o"), ()))
    if not frame.values["step"]:
        assert frame.says("the # points", alone)
        return
    assert frame.says("height #", tree.last()[0, 1])
    assert frame.says("left: #", len(cloud.clusters()) + alone)
    assert names_at(cloud, cloud.rings()) == sorted(re.findall(r"\b[a-z]\b", frame.caption))


@reads("cah.Cut")
def cut(frame, cloud, tree):
    assert frame.says("height #", tree.dashed()[0, 1])
    assert frame.says("Clusters: #", len(cloud.clusters()))
    assert frame.numbers("Sizes: @$") == cloud.sizes()[:8] == tree.sizes()[:8]


@reads("cah.Linkages")
def linkages(frame, *panels):
    for panel in panels:
        assert frame.numbers(rf"{panel.axes.get_title('left').capitalize()}: @\.") == panel.sizes()


@reads("trees.Impurity")
def impurity(frame, node, curves):
    if not node.lines:
        assert "empty" in frame.caption
        return
    (share, height), (_share, gini) = curves.last()
    assert frame.says("Shares: #", share)
    assert frame.says("Entropy: #", height)
    assert frame.says("Entropy: #", entropy(node.sizes(), base=2))
    assert frame.says("index: #", gini)


@reads("trees.Growth")
def growth(frame, drawing, bars):
    if not frame.values["step"]:
        return
    (box,) = (text for text in drawing.texts if text.get_bbox_patch().get_linewidth() == 2)
    title, *counts = re.split(r"\n| \| ", box.get_text())
    assert frame.caption.endswith(f" {title}.")
    assert " day" not in frame.caption or frame.says("# day", sum(map(int, counts)))
    assert "entropy" not in frame.caption or frame.says("entropy of #", entropy([*map(int, counts)], base=2))
    assert bool(bars.patches) == ("gain" in frame.caption)
    if gains := [bar.get_width() for bar in bars.patches]:
        assert frame.says("gain is #", max(gains))
        assert bars.axes.get_yticklabels()[np.argmax(gains)].get_text() == title


@reads("trees.Threshold")
def threshold(frame, rows, curve):
    ((border, gain),) = curve.last()
    assert frame.says("≤ #", border)
    assert frame.says("Gain: #", gain)
    for places in rows.points(rows.axes.lines).values():
        (line,) = set(places[:, 1].round().astype(int))
        name = rows.axes.get_yticklabels()[line].get_text()
        assert frame.says(rf"Below:.*?\b#\s{name}", np.sum(places[:, 0] < border))
        assert frame.says(rf"Above:.*?\b#\s{name}", np.sum(places[:, 0] > border))


@reads("evaluation.Depth")
def depth(frame, curves):
    for name, line in zip(("Training", "Test"), curves.lines, strict=True):
        assert frame.says("Depth #", line.get_xdata()[-1])
        assert frame.says(f"{name} error: #", 100 * line.get_ydata()[-1])


@reads("evaluation.Costs")
def costs(frame, spread, curves):
    is_bad = next(line for line in spread.lines if line.get_marker() == "x").get_ydata() > 0.5
    assert frame.says("granted: #", is_bad.sum())
    assert frame.says("refused: #", (~is_bad).sum())
    ((limit, cost),) = curves.last()
    assert frame.says("= #", cost)
    assert frame.says("= #", np.interp(limit, *curves.axes.lines[frame.values["model"]].get_data()))


@reads("prototypes.Outlier")
def outlier(frame, lines):
    places = [place for _colour, place in lines.crosses()]
    assert frame.numbers("centres at {@}") == pytest.approx([x for x, y in places if y > 1], abs=0.0501)
    assert frame.numbers("medoids at {@}") == [x for x, y in places if y < 1]


@reads("prototypes.Weight")
def weight(frame, cloud, shares):
    sizes = [len(places) for places in cloud.points().values()]
    gender, department = np.average([places[:, 1] for places in shares.points().values()], 0, sizes)
    assert frame.says("#% of the", gender)
    assert frame.says("#% its", department)


@reads("prototypes.Kernels")
def kernels(frame, cloud, curve):
    assert frame.says("#% of the first", curve.last()[-1, 1])
    if frame.values["kernel"][0] == "mean":
        centres = dict(cloud.crosses())
        gaps = [places - centres[colour] for (colour, _shape), places in cloud.points().items()]
        assert frame.says("Criterion: #", np.sum(np.vstack(gaps) ** 2))


@reads("fuzzy_maps.Fuzziness")
def fuzziness(frame, cloud, _curves):
    k, shared = frame.values["k"], 0
    for j, points in enumerate(cloud.axes.collections):
        strength = (1 - points.get_facecolors()[:, :3].min(axis=1)) / (1 - min(to_rgb(theme.colour(j))))
        shared += np.sum(1 / k + strength * (1 - 1 / k) < 0.8)
    assert frame.says(": # of", shared)
    assert len(cloud.crosses()) == k


@reads("fuzzy_maps.Unfolding")
def unfolding(frame, cloud):
    gaps = cdist(cloud.axes.lines[0].get_xydata(), cloud.last())
    assert frame.says("Quantisation error #", np.nanmin(gaps, axis=1).mean())


@reads("density.Radius")
def radius(frame, cloud, curve):
    looks, (count,) = len(theme.COLOURS) * len(theme.MARKERS), frame.numbers(r"Clusters: @ ")
    assert len(cloud.clusters()) == min(count, looks)
    assert count > looks or frame.numbers(r"\(@\)") == cloud.sizes()[:8]
    assert frame.says("Noise: #", len(cloud.points().get((theme.GREY, "o"), ())))
    assert frame.says("Core points: #", sum(len(line.get_xdata()) for line in cloud.lines if line.get_markersize() > 5))
    assert frame.says("Core points: #", np.sum(curve.lines[0].get_ydata() <= curve.dashed()[0, 1]))


@reads("structure.Splits")
def splits(frame, cloud, tree):
    if not frame.values["step"]:
        assert frame.says("diameter #", cdist(*cloud.clusters() * 2).max())
        return
    assert frame.numbers("Sizes: @$") == cloud.sizes()
    above = next(line for line in tree.lines if line.get_color() == theme.GREY).get_ydata()
    assert frame.says("diameter #", above[1::5].min())


@reads("votes.Votes")
def votes(frame, grid):
    edges = [grid.axes.get_xlim()[0], *grid.last()[::3, 0], grid.axes.get_xlim()[1]]
    assert frame.says("Clusters: #", len(edges) - 1)
    assert frame.numbers("Sizes: @$") == np.diff(edges)[:8].tolist()


@reads("structure.Gallery")
def gallery(frame, truth, *panels):
    if frame.values["points"] == "uniform":
        return
    (places, groups), real = labelled(truth.points().values()), np.vstack(truth.clusters())
    kept = cdist(places, real).min(axis=1) == 0
    scores = [adjusted_rand_score(groups[kept], labelled(panel.points().values())[1][kept]) for panel in panels]
    close = [panel.axes.get_title("left") for panel, score in zip(panels, scores, strict=True) if score >= 0.9]
    assert frame.said(r": @\.$").split(", ") == close if close else "No method" in frame.caption


@reads("factors.Turn")
def turn(frame, cloud, curve):
    kept, lost = (np.ptp(line.get_ydata()) for line in curve.lines)
    assert frame.says("keeps #", kept)
    assert frame.says("keeps #", cloud.last().var(axis=0).sum())
    assert frame.says("loses #", lost)


@reads("factors.Keep")
def keep(frame, cloud, curve):
    ((kept, wrong),) = curve.last()
    assert frame.says("kept: #", kept)
    assert frame.says("misplaced: #", wrong)
    assert len(cloud.rings()) == wrong == np.interp(kept, *curve.axes.lines[0].get_data())


@reads("interpretation.Silhouettes")
def silhouettes(frame, cloud, bars):
    widths = silhouette_samples(*labelled(cloud.clusters()))
    assert frame.says(r"\): #", widths.mean())
    assert frame.says(r"\): #", bars.dashed()[0, 0])
    assert frame.says("border: #", np.sum(widths < 0.25))


@reads("interpretation.Resampling")
def resampling(frame, whole, part):
    before, after = ([set(map(tuple, places)) for places in panel.clusters()] for panel in (whole, part))
    drawn = set().union(*after)
    best = [max(len(old & new) / len(old & drawn | new) for new in after) for old in before]
    assert frame.numbers("first: @$") == pytest.approx(sorted(best), abs=0.00501)


@reads("climate.Season")
def season(frame, days):
    below, above = (np.diff(line.get_ydata())[::3] for line in days.lines[:2])
    assert frame.says("`total` = #", np.nansum([below, above]))
    assert frame.says("`heavy` = #", np.nansum(above))
    assert frame.says("`peaks` = #", np.sum(above > 0))


@reads("climate.Choices")
def choices(frame, cloud):
    assert frame.says(r"\): #", len(cloud.rings()))
    assert len(cloud.clusters()) == frame.values["k"]


def places_of(artist, axes):
    """In the data's units. A line across the whole axes has only one coordinate that can be outside."""
    if isinstance(artist, Text):
        return np.array([artist.get_position()])
    if isinstance(artist, Line2D | Patch):
        return (artist.get_transform() - axes.transData).transform(artist.get_path().vertices)
    return np.asarray(artist.get_offsets()) if hasattr(artist, "get_offsets") else np.empty((0, 2))


def strays(name, frame):
    for number, panel in enumerate(frame.panels):
        for artist in panel.added:
            has_markers = isinstance(artist, Line2D) and artist.get_marker() != "None"
            if has_markers or (name, number) not in UNBOUNDED:
                shares = panel.axes.transLimits.transform(places_of(artist, panel.axes))
                if np.any(np.abs(shares - 0.5) > 0.5 + 1e-6):
                    yield number, str(artist)


@pytest.mark.parametrize("name", EXPLORERS)
def test_what_is_drawn_agrees_with_the_caption(name):
    for frame in frames(EXPLORERS[name](), samples=40 if EXHAUSTIVE else 2, each_extreme=EXHAUSTIVE):
        print(frame.values, frame.caption)  # shown on failure
        READERS[name](frame, *frame.panels)
        assert list(strays(name, frame)) == []


def test_a_sum_of_squares_above_the_total_is_drawn_where_it_is():
    """From the centres 2 and 5, W = 3² + 5² + 6² + 13² + 15² = 464, and the total is only 256."""
    frame = next(frame for frame in frames(EXPLORERS["kmeans.Steps"]("seven", 2, "first")) if frame.values["step"])
    assert frame.says("W = #", 464)
    assert frame.panels[1].last()[0, 1] == 464
    assert list(strays("kmeans.Steps", frame)) == []
