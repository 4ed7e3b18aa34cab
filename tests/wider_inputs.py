"""For each function to write, inputs drawn from all that its statement allows, and not from the exercise's own cases.

Coordinates are continuous wherever the statement promises that there is no tie.
"""

import numpy as np
from scipy.spatial.distance import cdist

from dmlab.exercises.evaluation_code import majority_by_value

METHODS = ("single", "complete", "average")


class Draw:
    """One case's draws. They share a unit, an origin and a number of columns."""

    def __init__(self, seed):
        self.rng = np.random.RandomState(seed)
        self.unit, self.origin = self.pick(1 / 64, 1, 1, 64), self.pick(0, 0, -30, 30)
        self.is_whole = self.unit >= 1 and self.pick(False, True)
        self.columns, self.n = self.between(1, 5), self.between(2, self.pick(4, 12))
        self.k = self.between(1, min(self.n, 5))

    def pick(self, *options):
        return options[self.rng.randint(len(options))]

    def between(self, low, high):
        return int(self.rng.randint(low, high + 1))

    def real(self, *shape):
        return (self.rng.uniform(-9, 9, shape) + self.origin) * self.unit

    def numbers(self, *shape):
        """These may be integers, and then hold zeros and repeats."""
        return (self.rng.randint(-4, 5, shape) + self.origin) * self.unit if self.is_whole else self.real(*shape)

    def table(self, rows=None):
        return self.numbers(rows or self.n, self.columns)

    def untied(self, rows=None):
        return self.real(rows or self.n, self.columns)

    def labels(self, least=1):
        """Each of 0 to k - 1 comes at least `least` times."""
        others = self.rng.randint(self.k, size=self.n - self.k)
        return self.rng.permutation(np.append(np.repeat(np.arange(self.k), least), others))

    def words(self, *shape):
        return self.rng.choice(["no", "yes", "maybe", "never"][: self.between(1, 4)], shape)

    def weights(self):
        return self.rng.dirichlet(np.ones(self.n))

    def rows(self, count):
        return self.rng.permutation(self.n)[:count]

    def distances(self):
        X = self.table()
        return cdist(X, X, "cityblock")

    def mask(self):
        return self.rng.permutation(self.n) < self.between(1, self.n - 1)

    def rain(self, *shape):
        return self.rng.choice([0, 0, 0.1, 0.9, 1, 1.5, 9.5, 10, 10.5, 11, 80], shape)

    def items(self, count):
        return self.rng.permutation(self.pick(list("uvwxyz"), [-1, 0, 1, 2, 3, 40]))[:count].tolist()


def varied_table(d):
    """No column is constant, and there are more rows than columns."""
    return np.vstack([d.table(), d.untied(d.columns + 1)]) if d.pick(False, True) else d.untied(d.columns + d.n)


def newcomer(d):
    item, *others = d.items(d.between(1, 6))
    labels = d.rng.randint(4, size=len(others))
    return [np.array(others)[labels == label].tolist() for label in set(labels)], item


def baskets(d):
    x, y = d.rng.randint(2, size=(2, d.n))
    d.pick(x, y)[d.between(0, d.n - 1)] = 1
    return x, y


def start_of_a_run(d):
    X = d.untied()
    return X, X[: d.k]


def measures(d):
    return np.append(d.numbers(d.n), d.numbers(1) + 20 * d.unit), d.words(d.n + 1)


def folds_to_test(d):
    d.k = max(d.k, 2)
    return d.words(d.n, d.columns), d.words(d.n), d.labels(), majority_by_value


def fuzzy_start(d):
    X, centres = d.table(), d.untied(d.k)
    if d.pick(False, True):
        centres[d.between(0, d.k - 1)] = X[d.between(0, d.n - 1)]
    return X, centres, d.pick(1.25, 1.5, 2, 3, 5)


def map_and_row(d):
    return d.real(d.between(1, 4), d.between(1, 4), d.columns), d.numbers(d.columns)


def density(d):
    return d.table(), d.pick(0.5, 1, 2, 5, 8) * d.unit, d.between(1, 4)


def density_with_a_start(d):
    X, eps, least = density(d)
    start = d.between(0, d.n - 1)
    return X, start, eps, min(least, int((cdist(X, X)[start] <= eps).sum()))


def half_split(d):
    d.n += 1
    return d.distances(), *np.split(d.rows(d.n), [d.between(2, d.n - 1)])


def ballot(d):
    votes = d.rng.randint(-5, 6, (d.n, d.n))
    return np.triu(votes, 1) + np.triu(votes, 1).T + 5 * np.eye(d.n, dtype=int), d.labels()


def clustered_row(d):
    d.k = max(d.k, 2)
    labels = d.labels(least=2)
    return d.untied(len(labels)), labels, d.between(0, len(labels) - 1)


def weighted_partition(d):
    return d.table(), d.labels(), d.weights()


WIDER = {
    "centred": lambda d: [d.table()],
    "group_mean": lambda d: (d.table(), d.labels(), d.between(0, d.k - 1)),
    "closest": lambda d: (d.numbers(d.n - 1), d.numbers(1)[0]),
    "stirling": lambda d: (d.between(0, 10), d.between(0, 11)),
    "bell": lambda d: [d.between(0, 35)],
    "add_item": newcomer,
    "partitions": lambda d: [d.items(d.between(0, 5))],
    "euclidean": lambda d: d.table(2),
    "manhattan": lambda d: d.table(2),
    "distance_matrix": lambda d: [d.table()],
    "standardise": lambda d: [varied_table(d)],
    "jaccard": baskets,
    "centre": lambda d: (d.table(), d.weights() * d.pick(0.1, 1, 20)),
    "total_inertia": lambda d: (d.table(), d.weights()),
    "within_inertia": weighted_partition,
    "between_inertia": weighted_partition,
    "assign": lambda d: (d.table(), d.table(d.between(1, 6))),
    "update_centres": lambda d: (d.table(), d.labels(), d.k),
    "kmeans": start_of_a_run,
    "sum_of_squares": lambda d: (d.table(), d.labels(), d.table(d.k)),
    "linkage_distance": lambda d: (d.table(), d.table(d.k), d.pick(*METHODS)),
    "closest_pair": lambda d: ([d.untied(d.between(1, 3)) for _ in range(d.k + 1)], d.pick(*METHODS)),
    "merge_heights": lambda d: (d.untied(d.k + 1), d.pick(*METHODS)),
    "ward_cost": lambda d: (d.table(), d.table(d.k)),
    "entropy": lambda d: [d.rng.permutation([1, *d.rng.randint(3, size=d.k - 1)]) * d.pick(1, 7, 500)],
    "information_gain": lambda d: (d.pick(d.words(d.n), d.mask(), d.labels()), d.pick(d.words(d.n), d.labels())),
    "stump": lambda d: (d.words(d.n, d.columns), d.words(d.n), d.between(0, d.columns - 1)),
    "id3": lambda d: (d.words(d.n, d.columns), d.words(d.n)),
    "best_threshold": measures,
    "deal": lambda d: (d.rows(d.n), d.between(2, d.n)),
    "stratified_folds": lambda d: (d.pick(d.words(d.n + 12), d.labels(least=4)), d.between(2, 4)),
    "cross_validate": folds_to_test,
    "confusion_matrix": lambda d: (*d.rng.randint(d.k, size=(2, d.n)), d.k + d.between(0, 1)),
    "refuse": lambda d: (np.append(d.rng.rand(d.n), [0, 1]), *d.rng.uniform(0.1, 9, 2) * d.unit),
    "medoid_cost": lambda d: (d.distances(), d.rows(d.k)),
    "best_swap": lambda d: (d.distances(), d.rows(min(d.k, d.n - 1))),
    "cluster_mode": lambda d: [d.words(d.n - 1, d.columns)],
    "mixed_cost": lambda d: (d.numbers(d.k), d.words(d.n), d.numbers(d.k), d.words(d.n), d.pick(0, 0.25, 1, 30)),
    "memberships": fuzzy_start,
    "fuzzy_centres": lambda d: (d.table(), d.rng.dirichlet(np.ones(d.k), d.n), d.pick(1.25, 2, 5)),
    "best_unit": map_and_row,
    "kohonen_step": lambda d: (*map_and_row(d), d.pick(0.01, 0.5, 1), d.pick(0.3, 1, 4)),
    "core_points": density,
    "grow_cluster": density_with_a_start,
    "differences": half_split,
    "condorcet_score": ballot,
    "covariance": lambda d: [d.table()],
    "principal_axes": lambda d: [varied_table(d)],
    "pca": lambda d: (varied_table(d), d.between(1, d.columns)),
    "sign_clusters": lambda d: [d.numbers(d.n, d.columns + 1)],
    "silhouette": clustered_row,
    "best_jaccard": lambda d: (d.mask(), d.labels()),
    "eta_squared": lambda d: (d.real(d.n), d.labels()),
    "v_test": lambda d: (d.real(d.n), d.mask()),
    "rain_features": lambda d: [d.rain(d.k, d.n)],
    "longest_dry_spell": lambda d: [d.rain(d.n)],
    "pair_agreement": lambda d: (d.labels(), d.rng.randint(d.between(1, 5), size=d.n)),
    "study_group": lambda d: (d.pick(1, 28, 45, 90) + d.pick(0, 0.1, 0.9, 1, 5, -0.1, -1), d.between(0, 12)),
}
