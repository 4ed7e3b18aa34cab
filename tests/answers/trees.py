"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "possible_days": ["possible = 3 * 3 * 2 * 2; never_seen = possible - 14", "possible = 36.0; never_seen = '22'"],
    "root_impurity": [
        "entropy_root = 0.94; gini_root = 90 / 196; entropy_overcast = -0.0",
        "entropy_root = '0,940'; gini_root = 0.46; entropy_overcast = 0",
    ],
    "outlook_gain": [
        "branch_entropies = 0.97, 0, 0.97; entropy_left = 0.69; gain_outlook = 0.25",
        "branch_entropies = [0.971, 0, 0.971]; entropy_left = 0.694; gain_outlook = 0.940 - 0.694",
    ],
    "root_test": [
        "gain_temperature = 0.03; gain_humidity = 0.15; gain_windy = 0.05; root = 'Outlook'",
        "gain_temperature = 0.02; gain_humidity = 0.151; gain_windy = 0.04; root = 'outlook'",
    ],
    "sunny_branch": [
        "sunny_gains = 0.57, 0.97, 0.02; sunny_test = 'humidity '",
        "sunny_gains = 0.971 - np.array([0.4, 0, 0.951]); sunny_test = 'humidity'",
    ],
    "rainy_branch": ["rainy_test = 'Windy'; leaves = 5", "rainy_test = 'windy'; leaves = 2 + 1 + 2"],
    "new_day": [
        "saturday = 'No'; sunday = 'Yes'; playing_days = 12 + 6 + 6",
        "saturday, sunday, playing_days = 'no', 'yes', 36 * 2 / 3",
    ],
    "humidity_cuts": [
        "candidates = 77.5, 87.5, 92.5; cut_gains = 0.97, 0.42, 0.17; best_cut = 155 / 2",
        "candidates = np.array([155, 175, 185]) / 2; cut_gains = [0.971, 0.41, 0.171]; best_cut = '77,5'",
    ],
    "c45_threshold": ["printed = 75.0; answers_at_76 = 'yes', 'no'", "printed = 75; answers_at_76 = ['Yes', 'No']"],
    "day_number": ["gain_day = 0.94; winner = 'day'", "gain_day = 0.9403; winner = 'Day'"],
    "entropy": [
        """
        import math
        def entropy(counts):
            return sum(c / sum(counts) * math.log(sum(counts) / c, 2) for c in counts if c)
        """,
        "def entropy(m): return -np.nansum(m / m.sum() * np.log2(m / m.sum()))",
    ],
    "information_gain": [
        """
        def information_gain(values, labels):
            table = pd.crosstab(values, labels).to_numpy()
            return entropy(table.sum(0)) - np.average([entropy(row) for row in table], weights=table.sum(1))
        """,
        """
        from collections import Counter
        def information_gain(values, labels):
            H = lambda items: entropy(list(Counter(items).values()))
            return H(values) + H(labels) - H(zip(values, labels))
        """,
    ],
    "best_threshold": [
        """
        def best_threshold(values, labels):
            v = sorted(set(values))
            return max((information_gain(values > (a + b) / 2, labels), (a + b) / 2) for a, b in zip(v, v[1:]))[1]
        """,
        """
        def best_threshold(values, labels):
            order = np.argsort(values)
            values, labels = values[order], labels[order]
            H = lambda part: len(part) * entropy(np.unique(part, return_counts=True)[1])
            i = min(np.flatnonzero(np.diff(values)) + 1, key=lambda i: H(labels[:i]) + H(labels[i:]))
            return values[i - 1 : i + 1].mean()
        """,
    ],
    "stump": [
        """
        def stump(X, labels, j):
            seen = {}
            for row, label in zip(X, labels):
                seen.setdefault(row[j], []).append(label)
            return [j, {value: max(found, key=found.count) for value, found in seen.items()}]
        """,
        """
        import pandas as pd
        def stump(X, labels, j): return j, pd.crosstab(X[:, j], labels).idxmax(axis=1).to_dict()
        """,
    ],
    "id3": [
        """
        def id3(X, labels):
            gain, j = max((information_gain(column, labels), j) for j, column in enumerate(X.T))
            if gain < 1e-9:
                return max(list(labels)[::-1], key=list(labels).count)
            return [j, {v: id3(X[X[:, j] == v], labels[X[:, j] == v]) for v in set(X[:, j])}]
        """,
        """
        def id3(X, labels, unused=None):
            unused = range(X.shape[1]) if unused is None else unused
            gains = pd.Series({j: information_gain(X[:, j], labels) for j in unused}, dtype=float)
            if len(set(labels)) == 1 or not (gains > 1e-9).any():
                return pd.Series(labels).mode()[0]
            j, branches = gains.idxmax(), {}
            for value in X[:, j]:
                if value not in branches:
                    rows = X[:, j] == value
                    branches[value] = id3(X[rows], labels[rows], [i for i in unused if i != j])
            return j, branches
        """,
    ],
}

_GAIN = """
def information_gain(values, labels):
    H = lambda part: entropy(np.unique(part, return_counts=True)[1])
    branches = [labels[values == value] for value in set(values)]
    return {}
"""
_THRESHOLD = """
def best_threshold(values, labels):
    {}
    return max(candidates, key=lambda t: round(information_gain(values <= t, labels), 12))
"""
_ID3 = """
def id3(X, labels):
    gains = [round(information_gain(column, labels), 12) for column in X.T]
    if max(gains, default=0) < 1e-9:
        return {leaf}
    j = np.argmax(gains)
    return j, {{v: id3({table}[X[:, j] == v], labels[X[:, j] == v]) for v in np.unique(X[:, j])}}
"""

WRONG = {
    "root_impurity": {"natural_logarithm": "entropy_root = 0.652", "base_ten": "entropy_root = 0.283"},
    "outlook_gain": {"plain_mean": "entropy_left = 0.647"},
    "humidity_cuts": {"duplicates_kept": "candidates = [70, 77.5, 87.5, 92.5]", "gain_for_cut": "best_cut = 0.971"},
    "rainy_branch": {"name_shortened": "rainy_test = 'wind'"},
    "new_day": {"leaves_counted": "playing_days = 3"},
    "entropy": {
        "log_of_zero": "def entropy(c): return -(c / c.sum() * np.log2(c / c.sum())).sum()",
        "in_nats": "def entropy(c): return -sum(q * np.log(q) for q in c / c.sum() if q)",
    },
    "information_gain": {
        "unweighted": _GAIN.format("H(labels) - np.mean([H(b) for b in branches])"),
        "remainder": _GAIN.format("sum(len(b) * H(b) for b in branches) / len(labels)"),
    },
    "best_threshold": {
        "on_a_value": _THRESHOLD.format("candidates = np.unique(values)"),
        "repeats_kept": _THRESHOLD.format("v = np.sort(values); candidates = (v[1:] + v[:-1]) / 2"),
        "sorted_alone": _THRESHOLD.format("values.sort(); v = np.unique(values); candidates = (v[1:] + v[:-1]) / 2"),
    },
    "stump": {
        "first_row": "def stump(X, y, j): return j, {v: y[X[:, j] == v][0] for v in set(X[:, j])}",
        "position_for_label": """
        def stump(X, y, j):
            return j, {v: np.unique(y[X[:, j] == v], return_counts=True)[1].argmax() for v in set(X[:, j])}
        """,
    },
    "id3": {
        "only_pure_leaves": """
        def id3(X, labels):
            if len(set(labels)) == 1:
                return labels[0]
            j = np.argmax([information_gain(column, labels) for column in X.T])
            return j, {v: id3(X[X[:, j] == v], labels[X[:, j] == v]) for v in set(X[:, j])}
        """,
        "first_label": _ID3.format(leaf="labels[0]", table="X"),
        "columns_deleted": _ID3.format(leaf="pd.Series(labels).mode()[0]", table="np.delete(X, j, axis=1)"),
    },
}

# Where an expected value is in view for another reason.
COINCIDENCES = {
    ("gain_windy", "humidity_cuts_check"): "a cut on humidity also gains 0.048",
    ("printed", "best_threshold_check"): "the values that the answer is chosen from",
}
