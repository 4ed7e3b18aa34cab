"""Each topic solved again from its statement's numbers, by brute force and without dmlab.

A solver gives the answers in order, and asserts on the way that the problem is fit for pencil and paper.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations, product
from statistics import fmean, multimode

from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.spatial import distance
from sklearn.metrics import rand_score, silhouette_samples

LETTERS = "ABCDEFGHIJ"


def cheapest(options, cost, margin):
    ranked = sorted((cost(option), place) for place, option in enumerate(options))
    assert len(ranked) == 1 or ranked[1][0] - ranked[0][0] >= margin - 1e-9, "a tie or a near-tie"
    return list(options)[ranked[0][1]]


def letters(rows):
    return {LETTERS[row] for row in rows}


@cache
def labellings(n, k):
    """Every partition of n objects into k clusters, once."""
    found = [(0,)]
    for _object in range(n - 1):
        found = [(*labels, new) for labels in found for new in range(max(labels) + 2)]
    return [labels for labels in found if max(labels) == k - 1]


def partitions(labels, k):
    n = len(labels)
    same = next(other for other in labellings(n, k) if len(set(zip(other, labels, strict=True))) == k)
    apart = sum(other[0] != other[1] for other in labellings(n, k))
    return [list(same), [len(labellings(n - 1, j)) for j in (k - 1, k)], len(labellings(n, k)), apart]


def distances(X, baskets):
    pairs, ranges = list(combinations(X, 2)), [max(column) - min(column) for column in zip(*X, strict=True)]
    manhattan = [int(distance.cityblock(*pair)) for pair in pairs]
    assert len(set(manhattan)) == 3
    scaled = distance.cityblock(X[0], X[1], [1 / width for width in ranges])
    return [
        manhattan,
        [math.dist(*pair) for pair in pairs],
        scaled,
        [distance.hamming(*baskets), distance.jaccard(*baskets)],
    ]


def inertia(values, tenths, labels):
    """A point of weight 3/10 is three points out of ten."""
    groups = [
        [x for x, w, label in zip(values, tenths, labels, strict=True) for _ in range(w) if label == j] for j in (0, 1)
    ]
    everyone = groups[0] + groups[1]
    assert len(everyone) == 10
    assert all(sum(group) % len(group) == 0 for group in groups)
    within, total = sum(map(squares, groups)) / 10, squares(everyone) / 10
    return [[*map(fmean, groups), fmean(everyone)], within, total - within, 1 - within / total]


def squares(values):
    """The sum of squares around the mean, from pairs: no centre is involved."""
    return sum((a - b) ** 2 for a, b in combinations(values, 2)) / len(values)


def kmeans(X, start):
    power, centres, passes = (1 if len(X[0]) == 1 else 2), start, []
    while len(passes) < 2 or passes[-1][0] != passes[-2][0]:
        labels = [centres.index(cheapest(centres, lambda g, x=x: math.dist(x, g) ** power, 0.5)) for x in X]
        groups = [[x for x, label in zip(X, labels, strict=True) if label == j] for j in range(len(start))]
        centres = [[fmean(column) for column in zip(*group, strict=True)] for group in groups]
        passes.append((labels, [g[0] for g in centres] if power == 1 else centres, sorted(map(len, groups))))
    assert [sizes for *_, sizes in passes] in ([[1, 2, 4], [2, 2, 3], [2, 2, 3]], [[2, 4], [3, 3], [3, 3]])
    within = sum(squares(column) for group in groups for column in zip(*group, strict=True))
    return [passes[0][0], passes[0][1], passes[-1][1], within]


def agglomerate(cost):
    """The clusters before each merge, and the merges' costs."""
    stages, costs = [[(row,) for row in range(5)]], []
    while len(stages[-1]) > 1:
        a, b = cheapest(list(combinations(stages[-1], 2)), lambda pair: cost(*pair), 0.5)
        costs.append(cost(a, b))
        stages.append(sorted([tuple(sorted(a + b)), *(c for c in stages[-1] if c not in (a, b))]))
    assert sorted(map(len, stages[-2])) == [2, 3]
    return stages, costs


def require_a_metric(D):
    assert all(D[i][j] == D[j][i] <= D[i][m] + D[m][j] for i, j, m in permutations(range(len(D)), 3))


def cah(distances, linkage):
    require_a_metric(distances)
    combine = {"single": min, "complete": max, "average": fmean}[linkage]

    def between(a, b):
        return combine([distances[i][j] for i, j in product(a, b)])

    stages, _heights = agglomerate(between)
    pair = max(stages[1], key=len)
    heights = scipy_linkage(distance.squareform(distances), linkage)[:, 2].tolist()
    return [[between(pair, other) for other in stages[1] if other != pair], heights, letters(stages[-2][0])]


def cah_ward(values):
    def within(cluster):
        return squares([values[row] for row in cluster])

    stages, costs = agglomerate(lambda a, b: within(a + b) - within(a) - within(b))
    return [[within(pair) for pair in pairwise(range(5))], costs, letters(stages[-2][0]), sum(map(within, stages[-2]))]


def bits(counts):
    return sum(count / sum(counts) * math.log2(sum(counts) / count) for count in counts if count)


def left_over(branches):
    return sum(sum(counts) * bits(counts) for counts in branches) / sum(map(sum, branches))


def entropy(U, V):
    assert [*map(sum, U)] == [*map(sum, V)]
    before, tests = bits([*map(sum, U)]), [list(zip(*counts, strict=True)) for counts in (U, V)]
    assert sum(0 in branch for branch in tests[0] + tests[1]) == 1
    gains = [before - left_over(test) for test in tests]
    return [before, [*map(bits, tests[0])], gains, left_over(cheapest(tests, left_over, 0.05))]


def thresholds(values, labels):
    def sides(t):
        rows = list(zip(values, labels, strict=True))
        return [Counter(label for x, label in rows if (x <= t) == low).values() for low in (True, False)]

    before, candidates = bits(Counter(labels).values()), [(a + b) / 2 for a, b in pairwise(sorted(set(values)))]
    assert sum(len(side) == 1 for t in candidates for side in sides(t)) == 1
    gains = [before - left_over(sides(t)) for t in candidates]
    return [before, candidates, gains, cheapest(candidates, lambda t: left_over(sides(t)), 0.05)]


def confusion(truth, predicted, miss_cost, alarm_cost):
    rows = [a + b for a, b in zip(truth, predicted, strict=True)]
    accuracy = fmean(a == b for a, b in rows)
    rates = [fmean(a == b for a, b in rows if b == "+"), fmean(a == b for a, b in rows if a == "+")]
    cost = sum({"+−": miss_cost, "−+": alarm_cost}.get(row, 0) for row in rows)
    return [[rows.count(kind) for kind in ("++", "+−", "−+", "−−")], accuracy, rates, cost]


def kmedoids(distances, start):
    require_a_metric(distances)

    def cost(medoids):
        return sum(min(row[m] for m in medoids) for row in distances)

    labels = [start.index(cheapest(start, row.__getitem__, 1)) for row in distances]
    swaps = [{kept, new} for kept in start for new in range(5) if new not in start]
    return [labels, cost(start), [*map(cost, swaps)], letters(cheapest([start, *swaps], cost, 1))]


def kmodes(rows):
    def differ(a, b):
        return sum(map(str.__ne__, a, b))

    labels = [cheapest([0, 1], lambda j, row=row: differ(row, rows[j]), 1) for row in rows]
    groups = [[row for row, label in zip(rows, labels, strict=True) if label == j] for j in (0, 1)]
    assert sorted(map(len, groups)) == [3, 5]
    modes = ["".join("".join(multimode(column)) for column in zip(*group, strict=True)) for group in groups]
    assert [*map(len, modes)] == [4, 4], "a tied vote"
    cost = sum(differ(row, modes[label]) for row, label in zip(rows, labels, strict=True))
    return [[differ(row, rows[0]) for row in rows], labels, modes, cost]


def fuzzy(values, start):
    """In exact fractions, by the textbook's sum of ratios."""

    def shares(x, centres):
        return [1 / sum(Fraction(x - g, x - other) ** 2 for other in centres) for g in centres]

    U = [shares(x, start) for x in values]
    assert [cheapest([0, 1], lambda j, row=row: -row[j], 0.19) for row in U] == [0, 0, 1, 1]
    weights = [[row[j] ** 2 for row in U] for j in (0, 1)]
    centres = [sum(w * x for w, x in zip(row, values, strict=True)) / sum(row) for row in weights]
    most_shared = cheapest(values, lambda x: max(shares(x, start)), 0.05)
    return [[row[0] for row in U], weights, centres, shares(most_shared, centres)[0]]


def dbscan(X):
    assert all(p != q and abs(math.dist(p, q) - 2.5) > 0.25 for p, q in combinations(X, 2)), "too near the radius"
    near = [{j for j, q in enumerate(X) if math.dist(p, q) <= 2.5} for p in X]
    core = {i for i, around in enumerate(near) if len(around) >= 4}
    border = {i for i, around in enumerate(near) if around & core} - core
    clusters = []
    for i in core:
        joined = [cluster for cluster in clusters if cluster & near[i] & core]
        clusters = [cluster for cluster in clusters if cluster not in joined] + [near[i].union(*joined)]
    left, right = sorted(clusters, key=lambda cluster: min(X[i] for i in cluster))
    assert max(X[i][0] for i in left) < min(X[i][0] for i in right)
    assert (len(core), len(border), len(left), len(right)) == (3, 5, 4, 4)
    labels = [0 if i in left else 1 if i in right else -1 for i in range(len(X))]
    return [[*map(len, near)], letters(core), letters(border), labels]


def projection(X, tenths, row):
    """A point is a complex number, and the plane is turned until the axis is the real line."""
    assert all(sum(column) % len(X) == 0 for column in zip(*X, strict=True))
    points = [complex(*point) for point in X]
    turned = [(z - sum(points) / len(X)) / (complex(*tenths) / 10) for z in points]
    along, across = squares([z.real for z in turned]), squares([z.imag for z in turned])
    ratios = [turned[row].real ** 2 / along, math.cos(math.atan2(turned[row].imag, turned[row].real)) ** 2]
    return [[z.real for z in turned], along / len(X), along / (along + across), ratios]


def silhouette(values, labels):
    groups = [[x for x, label in zip(values, labels, strict=True) if label == j] for j in range(3)]

    def apart(x, group):
        return fmean(abs(x - y) for y in group if y != x)

    nearest = [cheapest(groups[::2], lambda group, x=x: apart(x, group), 1) for x in groups[1]]
    s = [s for s, j in zip(silhouette_samples([[x] for x in values], labels), labels, strict=True) if j == 1]
    assert sorted(round(value, 2) >= 0.1 for value in s) == [False, True, True, True]
    assert round(min(s), 2) <= -0.1
    return [[apart(x, groups[1]) for x in groups[1]], [*map(apart, groups[1], nearest)], s, fmean(s)]


def seasons(rain, limit, clusters):
    excesses = [[mm - 10 for mm in days if mm > 10] for days in rain]
    assert sum(map(len, excesses)) == 12
    assert all(abs(sum(excess) - limit) >= 2 for excess in excesses), "too near the threshold"
    groups = [3 if sum(excess) > limit else min(len(excess), 2) for excess in excesses]
    assert set(groups) == set(clusters) == {1, 2, 3}
    return [[*map(len, excesses)], [*map(sum, excesses)], groups, rand_score(groups, clusters)]


kmeans_line = kmeans_plane = kmeans
cah_single = cah_complete = cah_average = cah
