"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "one_silhouette": ["a_8 = 2.5; b_8 = 4.5; s_8 = 0.44", "a_8 = '5/2'; b_8 = (6 + 3) / 2; s_8 = 0.444"],
    "no_groups": ["cloud_silhouette = 2 / 5", "cloud_silhouette = '0,4'"],
    "cross_table": [
        "expected = np.array([[12., 8.], [12., 8.]]); chi2 = 6.66; cramers_v = 0.40",
        "expected = [(12, 8), (12, 8)]; chi2 = 6.67; cramers_v = 0.41",
    ],
    "circular_test": ["cloud_p_value = 'C'", "cloud_p_value = ['c']"],
    "silhouette": [
        """
        import math
        def silhouette(X, labels, i):
            gaps = {}
            for row, (x, label) in enumerate(zip(X, labels)):
                if row != i:
                    gaps.setdefault(label, []).append(math.dist(x, X[i]))
            means = {label: sum(d) / len(d) for label, d in gaps.items()}
            a = means.pop(labels[i])
            b = min(means.values())
            return 1 - a / b if a < b else b / a - 1
        """,
        """
        def silhouette(X, labels, i):
            means = pd.Series(dmlab.distances(X)[i]).drop(i).groupby(np.delete(labels, i)).mean()
            a, b = means[labels[i]], means.drop(labels[i]).min()
            return (b - a) / max(a, b)
        """,
    ],
    "best_jaccard": [
        """
        def best_jaccard(members, labels):
            old = set(np.flatnonzero(members))
            new = [set(np.flatnonzero(labels == j)) for j in set(labels)]
            return max(len(old & rows) / len(old | rows) for rows in new)
        """,
        """
        def best_jaccard(members, labels):
            both = np.bincount(labels, members)
            return (both / (np.bincount(labels) + members.sum() - both)).max()
        """,
    ],
    "eta_squared": [
        "def eta_squared(v, labels): return pd.Series(v).groupby(labels).transform('mean').var(ddof=0) / v.var()",
        """
        def eta_squared(values, labels):
            within = sum(values[labels == j].var() * (labels == j).sum() for j in range(labels.max() + 1))
            return 1 - within / (len(values) * values.var())
        """,
    ],
    "v_test": [
        "def v_test(values, members): return np.corrcoef(values, members)[0, 1] * (len(values) - 1) ** 0.5",
        """
        def v_test(values, members):
            own = [value for value, member in zip(values, members) if member]
            error = np.std(values, ddof=1) * (1 / len(own) - 1 / len(values)) ** 0.5
            return (np.mean(own) - np.mean(values)) / error
        """,
    ],
}

WRONG = {
    "no_groups": {"mostly_borders": "cloud_silhouette = 0.2"},
    "one_silhouette": {"itself_counted": "a_8 = 1.67", "nearest_stranger": "b_8 = 3", "every_stranger": "b_8 = 7.75"},
    "cross_table": {"root_forgotten": "cramers_v = 0.17", "equal_cells": "expected = [[10, 10], [10, 10]]"},
    "silhouette": {
        "own_row_counted": """
        def silhouette(X, labels, i):
            d = np.linalg.norm(X - X[i], axis=1)
            a = d[labels == labels[i]].mean()
            b = min(d[labels == j].mean() for j in set(labels) - {labels[i]})
            return (b - a) / max(a, b)
        """,
        "strangers_pooled": """
        def silhouette(X, labels, i):
            d, own = np.linalg.norm(X - X[i], axis=1), labels == labels[i]
            a, b = d[own].sum() / (own.sum() - 1), d[~own].mean()
            return (b - a) / max(a, b)
        """,
    },
    "best_jaccard": {
        "share_of_old": "def best_jaccard(m, labels): return np.bincount(labels[m]).max() / m.sum()",
        "sizes_added": """
        def best_jaccard(m, labels):
            return max((m & (labels == j)).sum() / (m.sum() + (labels == j).sum()) for j in set(labels))
        """,
    },
    "eta_squared": {
        "sizes_forgotten": """
        def eta_squared(v, labels):
            return sum((v[labels == j].mean() - v.mean()) ** 2 for j in set(labels)) / ((v - v.mean()) ** 2).sum()
        """,
        "over_variance": """
        def eta_squared(v, labels):
            return sum((labels == j).sum() * (v[labels == j].mean() - v.mean()) ** 2 for j in set(labels)) / v.var()
        """,
    },
    "v_test": {
        "with_replacement": "def v_test(v, m): return (v[m].mean() - v.mean()) / (v.std() / m.sum() ** 0.5)",
        "sample_variance": """
        def v_test(v, m):
            n, size = len(v), m.sum()
            return (v[m].mean() - v.mean()) / np.sqrt(pd.Series(v).var() / size * (n - size) / (n - 1))
        """,
    },
}

COINCIDENCES = {("cloud_silhouette", "silhouette_check"): "one of the four values to choose from"}
