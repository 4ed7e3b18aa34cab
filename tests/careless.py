"""A student who makes one slip, then carries on correctly. Each topic is worked here without dmlab.

A function takes the right answers and the statement's numbers. It yields, for each slip, the step where it is made and
all the values that it changes.
"""

import math
from collections import Counter
from itertools import combinations, pairwise
from statistics import fmean, multimode

LETTERS = "ABCDEFGHIJ"


def bumped(values, place, by=1):
    return [value + by * (number == place) for number, value in enumerate(values)]


def partitions(right, labels, k):
    alone, joins = right["my_next_row"][0], right["my_next_row"][1] + 10
    count = alone + k * joins
    yield "my_next_row", {"my_next_row": [alone, joins], "my_count": count, "my_apart": count - joins}
    yield "my_count", {"my_count": right["my_count"] - 10, "my_apart": right["my_apart"] - 10}


def inertia(right, values, tenths, labels):
    def from_centres(centres):
        rows = list(zip(values, tenths, labels, strict=True))
        within = sum(w * (x - centres[j]) ** 2 for x, w, j in rows) / 10
        between = sum(w * (centres[j] - centres[2]) ** 2 for _x, w, j in rows) / 10
        return {"my_within": within, "my_between": between, "my_r_squared": between / (within + between)}

    for place in range(3):
        centres = bumped(right["my_centres"], place)
        yield "my_centres", {"my_centres": centres, **from_centres(centres)}
    within, between = 1.5 * right["my_within"], right["my_between"]
    yield "my_within", {"my_within": within, "my_r_squared": between / (within + between)}


def kmeans_line(right, X, start):
    def nearest(centres):
        return [min(range(len(start)), key=lambda j: math.dist(x, centres[j])) for x in X]

    def means(labels):
        clusters = ([x for x, label in zip(X, labels, strict=True) if label == j] for j in range(len(start)))
        return [list(map(fmean, zip(*cluster, strict=True))) for cluster in clusters]

    def within(centres):
        return sum(min(math.dist(x, centre) for centre in centres) ** 2 for x in X)

    labels = list(right["my_labels"])
    largest = multimode(labels)[0]
    labels[labels.index(largest)] = abs(largest - 1)
    final = centres = means(labels)
    while len(set(nearest(final))) == len(start) and means(nearest(final)) != final:
        final = means(nearest(final))
    has_tie = any(len({round(math.dist(x, centre), 9) for centre in centres}) < len(centres) for x in X)
    if len(set(nearest(final))) == len(start) and not has_tie:
        later = {"my_centres": centres, "my_final_centres": final, "my_within": within(final)}
        yield "my_labels", {"my_labels": labels, **later}
    final = [centre if isinstance(centre, list) else [centre] for centre in right["my_final_centres"]]
    final[-1] = bumped(final[-1], 0, 0.5)
    yield "my_final_centres", {"my_final_centres": final, "my_within": within(final)}


kmeans_plane = kmeans_line


def cah_average(right, distances, linkage):
    """By updating the table after each merge, as on paper."""
    table = {frozenset([LETTERS[i], LETTERS[j]]): distances[i][j] for i, j in combinations(range(5), 2)}
    own, heights = bumped(right["my_distances"], 0, -2.25), []
    while table:
        a, b = sorted(min(table, key=table.get))
        heights.append(table[frozenset([a, b])])
        others = sorted({name for pair in table for name in pair} - {a, b})
        for place, other in enumerate(others):
            gaps = [table[frozenset([a, other])]] * len(a) + [table[frozenset([b, other])]] * len(b)
            combined = {"single": min, "complete": max, "average": fmean}[linkage](gaps)
            table[frozenset([a + b, other])] = own[place] if len(heights) == 1 else combined
        table = {pair: gap for pair, gap in table.items() if not pair & {a, b}}
    yield "my_distances", {"my_distances": own, "my_heights": heights, "my_cluster": a if "A" in a else b}


cah_single = cah_complete = cah_average


def cah_ward(right, values):
    cheapest = right["my_costs"][0]
    first = bumped(right["my_first_costs"], right["my_first_costs"].index(round(cheapest, 6)), -0.25)
    costs = bumped(right["my_costs"], 0, -0.25)
    yield "my_first_costs", {"my_first_costs": first, "my_costs": costs, "my_within": right["my_within"] - 0.25}
    yield "my_costs", {"my_costs": bumped(right["my_costs"], 2), "my_within": right["my_within"] + 1}


def _in_nats(right):
    def scaled(value):
        return list(map(scaled, value)) if isinstance(value, list) else value * math.log(2)

    return {name: scaled(value) for name, value in right.items() if name not in ("my_thresholds", "my_best")}


def entropy(right, U, V):
    later = {"my_gains": [gain + 0.1 for gain in right["my_gains"]]}
    yield "my_entropy", {"my_entropy": right["my_entropy"] + 0.1, **later}
    gains = bumped(right["my_gains"], 0, -0.1 * (U[0][1] + U[1][1]) / 20)
    later = {"my_gains": gains, "my_entropy_left": right["my_entropy"] - max(gains)}
    yield "my_branches", {"my_branches": bumped(right["my_branches"], 1, 0.1), **later}
    yield "my_entropy", _in_nats(right)


def thresholds(right, values, labels):
    yield "my_entropy", {"my_entropy": right["my_entropy"] + 0.1, "my_gains": [g + 0.1 for g in right["my_gains"]]}
    yield "my_entropy", _in_nats(right)
    lowest = right["my_gains"].index(min(right["my_gains"]))
    yield "my_gains", {"my_gains": bumped(right["my_gains"], lowest, 0.9), "my_best": right["my_thresholds"][lowest]}
    lower = [low for low, _high in pairwise(sorted(set(values)))]
    yield "my_thresholds", {"my_thresholds": lower, "my_best": lower[right["my_thresholds"].index(right["my_best"])]}


def confusion(right, truth, predicted, miss_cost, alarm_cost):
    hits, misses, alarms, passes = right["my_counts"]
    for a, b, c, d in ([hits - 1, misses + 1, alarms, passes], [hits, alarms, misses, passes]):
        later = {"my_accuracy": (a + d) / 20, "my_rates": [a / (a + c), a / (a + b)]}
        yield "my_counts", {"my_counts": [a, b, c, d], **later, "my_cost": b * miss_cost + c * alarm_cost}


def kmedoids(right, distances, start):
    others = [row for row in range(5) if row not in start]
    labels = bumped(right["my_labels"], others[0], 1 - 2 * right["my_labels"][others[0]])
    yield "my_labels", {"my_labels": labels, "my_cost": sum(distances[i][start[j]] for i, j in enumerate(labels))}
    swaps = [*right["my_swaps"][:-1], min(right["my_swaps"]) - 1]
    yield "my_swaps", {"my_swaps": swaps, "my_medoids": LETTERS[start[1]] + LETTERS[others[-1]]}


def kmodes(right, rows):
    def cost(labels, modes):
        return sum(a != b for row, j in zip(rows, labels, strict=True) for a, b in zip(row, modes[j], strict=True))

    moved = right["my_labels"].index(1, 2)
    labels = bumped(right["my_labels"], moved, -1)
    clusters = ([row for row, label in zip(rows, labels, strict=True) if label == j] for j in (0, 1))
    modes = ["".join(Counter(votes).most_common(1)[0][0] for votes in zip(*c, strict=True)) for c in clusters]
    later = {"my_labels": labels, "my_modes": modes, "my_cost": cost(labels, modes)}
    yield "my_labels", later
    yield (
        "my_mismatches",
        {"my_mismatches": bumped(right["my_mismatches"], moved, -right["my_mismatches"][moved]), **later},
    )


def distances(right, X, baskets):
    """No step of this topic uses an earlier answer."""
    yield "my_manhattan", {"my_manhattan": bumped(right["my_manhattan"], 0)}


def fuzzy(right, values, start):
    x = min(values, key=lambda x: abs(right["my_memberships"][values.index(x)] - 0.5))

    def from_centres(centres):
        first, second = (1 / (x - g) ** 2 for g in centres)
        return {"my_centres": centres, "my_next_membership": first / (first + second)}

    def from_weights(weights):
        return {"my_weights": weights, **from_centres([fmean(values, row) for row in weights])}

    plain = [right["my_memberships"], [1 - u for u in right["my_memberships"]]]
    yield "my_weights", from_weights(plain)
    slipped = bumped(right["my_memberships"], 0, -0.3)
    weights = [[u**2 for u in slipped], [(1 - u) ** 2 for u in slipped]]
    yield "my_memberships", {"my_memberships": slipped, **from_weights(weights)}
    yield "my_centres", from_centres(bumped(right["my_centres"], 0, -0.7))


def dbscan(right, X):
    def neighbours(name):
        return {other for other, q in zip(LETTERS, X, strict=True) if math.dist(X[LETTERS.index(name)], q) <= 2.5}

    def labels(members):
        return [int(x > 5) if name in members else -1 for name, (x, _y) in zip(LETTERS, X, strict=True)]

    # A border point next to noise is taken for a core point, and brings that noise in.
    members = right["my_core"] | right["my_border"]
    (gate,) = (name for name in right["my_border"] if neighbours(name) - members)
    core, reached = right["my_core"] | {gate}, members | neighbours(gate)
    later = {"my_core": core, "my_border": reached - core, "my_labels": labels(reached)}
    yield "my_counts", {"my_counts": bumped(right["my_counts"], LETTERS.index(gate)), **later}
    yield "my_border", {"my_border": reached - right["my_core"], "my_labels": labels(reached)}
    yield "my_border", {"my_border": right["my_border"] - {gate}, "my_labels": labels(members - {gate})}


def projection(right, X, tenths, row):
    centre = [*map(fmean, zip(*X, strict=True))]
    lengths = [math.dist(point, centre) ** 2 for point in X]

    def from_kept(f, kept):
        ratios = [f[row] ** 2 / (5 * kept), f[row] ** 2 / lengths[row]]
        return {"my_kept": kept, "my_share": kept / fmean(lengths), "my_ratios": ratios}

    f = bumped(right["my_coordinates"], row, -0.4 * right["my_coordinates"][row])
    yield "my_coordinates", {"my_coordinates": f, **from_kept(f, fmean(value**2 for value in f))}
    yield "my_kept", from_kept(right["my_coordinates"], right["my_kept"] * 5 / 4)


def silhouette(right, values, labels):
    def onwards(a, b):
        s = [(far - near) / max(near, far) for near, far in zip(a, b, strict=True)]
        return {"my_a": a, "my_b": b, "my_silhouettes": s, "my_mean": fmean(s)}

    yield "my_a", onwards([0.75 * a for a in right["my_a"]], right["my_b"])
    yield "my_b", onwards(right["my_a"], bumped(right["my_b"], 0, 2))


def seasons(right, rain, limit, clusters):
    def onwards(peaks, heavy):
        groups = [3 if mm > limit else min(count, 2) for count, mm in zip(peaks, heavy, strict=True)]
        pairs = combinations(zip(groups, clusters, strict=True), 2)
        rand = fmean((a[0] == b[0]) == (a[1] == b[1]) for a, b in pairs)
        return {"my_peaks": peaks, "my_heavy": heavy, "my_groups": groups, "my_rand": rand}

    calm, stormy = (right["my_groups"].index(group) for group in (1, 3))
    yield "my_peaks", onwards(bumped(right["my_peaks"], calm), right["my_heavy"])
    yield "my_heavy", onwards(right["my_peaks"], bumped(right["my_heavy"], stormy, limit - right["my_heavy"][stormy]))
