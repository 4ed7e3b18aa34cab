"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "single_by_hand": [
        "first_pair = 'ba'; from_first = 4, 9, 9; single_heights = np.array([3, 4, 5, 6])",
        "first_pair = {'A', 'B'}; from_first = [4., 9., 9.]; single_heights = (3, 4, 5, 6)",
    ],
    "second_merge": ["second_pair = 'd', 'c'", "second_pair = 'cd'"],
    "other_linkages": [
        "complete_heights = 3, 5, 7, 12; average_heights = [3, 5, 13 / 2, 51 / 6]",
        "complete_heights = [3., 5., 7., 12.]; average_heights = [3, 5, '6,5', '17/2']",
    ],
    "read_the_tree": [
        "clusters_at_6 = 3; b_meets_e = a_meets_d = 12.0",
        "clusters_at_6 = 3.; b_meets_e = a_meets_d = 12",
    ],
    "ward_by_hand": [
        "cost_2_5 = 4.5; cost_8 = 4.17; within_3 = 11.17",
        "cost_2_5 = '9/2'; cost_8 = 4.16; within_3 = 11.16",
        "cost_2_5 = 4.5; cost_8 = 0.67 * 6.25; within_3 = 11.19",
    ],
    "chains": ["single_wins = 'a'", "single_wins = ['A']"],
    "linkage_distance": [
        """
        import math, statistics
        def linkage_distance(A, B, method):
            pairs = [math.dist(a, b) for a in A for b in B]
            return {"single": min, "complete": max, "average": statistics.mean}[method](pairs)
        """,
        """
        def linkage_distance(P, Q, how):
            pairs = np.sort(dmlab.distances(P, Q), axis=None)
            return pairs[0] if how == "single" else pairs[-1] if how == "complete" else pairs.sum() / pairs.size
        """,
    ],
    "closest_pair": [
        """
        from itertools import combinations
        def closest_pair(clusters, method):
            pairs = combinations(range(len(clusters)), 2)
            return min(pairs, key=lambda pair: linkage_distance(clusters[pair[0]], clusters[pair[1]], method))
        """,
        """
        def closest_pair(clusters, method):
            table = np.array([[linkage_distance(A, B, method) for A in clusters] for B in clusters])
            np.fill_diagonal(table, np.inf)
            return np.unravel_index(table.argmin(), table.shape)
        """,
    ],
    "merge_heights": [
        """
        def merge_heights(X, method):
            clusters = list(X[:, None])
            while clusters[1:]:
                i, j = closest_pair(clusters, method)
                B, A = clusters.pop(j), clusters.pop(i)
                clusters.append(np.concatenate([A, B]))
                yield linkage_distance(A, B, method)
        """,
        """
        def merge_heights(X, method):
            table, sizes, heights = cdist(X, X) + np.diag([np.inf] * len(X)), np.ones(len(X)), []
            for _ in X[1:]:
                i, j = divmod(table.argmin(), len(X))
                heights.append(table[i, j])
                rows = table[[i, j]]
                mean = np.average(rows, axis=0, weights=sizes[[i, j]])
                table[i] = table[:, i] = {"single": rows.min(0), "complete": rows.max(0), "average": mean}[method]
                table[j] = table[:, j] = table[i, i] = np.inf
                sizes[i] += sizes[j]
            return np.array(heights)
        """,
    ],
    "ward_cost": [
        """
        def ward_cost(A, B):
            squares = lambda C: ((C - C.mean(axis=0)) ** 2).sum()
            return squares(np.vstack([A, B])) - squares(A) - squares(B)
        """,
        "def ward_cost(A, B): return np.linalg.norm(A.mean(0) - B.mean(0)) ** 2 / (1 / len(A) + 1 / len(B))",
    ],
}

WRONG = {
    "ward_by_hand": {"gap_not_squared": "cost_2_5 = 1.5"},
    "other_linkages": {"sizes_ignored": "complete_heights = [3, 5, 7, 12]; average_heights = [3, 5, 6.5, 8.75]"},
    "second_merge": {"as_with_single": "second_pair = ['b', 'c']"},
    "linkage_distance": {
        "between_centres": """
        def linkage_distance(A, B, method):
            if method == "average":
                return np.linalg.norm(A.mean(axis=0) - B.mean(axis=0))
            return cdist(A, B).min() if method == "single" else cdist(A, B).max()
        """,
        "squared": """
        def linkage_distance(A, B, method):
            pairs = [((a - b) ** 2).sum() for a in A for b in B]
            return {"single": min, "complete": max, "average": np.mean}[method](pairs)
        """,
    },
    "closest_pair": {
        "with_itself": """
        def closest_pair(clusters, method):
            pairs = [(i, j) for i in range(len(clusters)) for j in range(i, len(clusters))]
            return min(pairs, key=lambda pair: linkage_distance(clusters[pair[0]], clusters[pair[1]], method))
        """,
        "neighbours_only": """
        def closest_pair(clusters, method):
            i = np.argmin([linkage_distance(A, B, method) for A, B in zip(clusters, clusters[1:])])
            return i, i + 1
        """,
    },
    "merge_heights": {
        "stops_at_two": """
        def merge_heights(X, method):
            clusters, heights = list(X[:, None]), []
            while len(clusters) > 2:
                i, j = closest_pair(clusters, method)
                heights.append(linkage_distance(clusters[i], clusters[j], method))
                clusters[i] = np.vstack([clusters[i], clusters.pop(j)])
            return heights
        """,
        "last_only": """
        def merge_heights(X, method):
            clusters = list(X[:, None])
            while len(clusters) > 1:
                i, j = closest_pair(clusters, method)
                height = linkage_distance(clusters[i], clusters[j], method)
                clusters[i] = np.vstack([clusters[i], clusters.pop(j)])
            return height
        """,
    },
    "ward_cost": {
        "no_factor": "def ward_cost(A, B): return ((A.mean(0) - B.mean(0)) ** 2).sum()",
        "mean_of_everything": "def ward_cost(A, B): return (A.mean() - B.mean()) ** 2 / (1 / len(A) + 1 / len(B))",
    },
}

# Where an expected value is in view for another reason.
COINCIDENCES = {
    ("first_pair", "student_id"): "the headings of the table of distances",
    ("from_first", "student_id"): "a row of the table of distances",
    ("average_heights", "read_the_tree_check"): "the explorer cuts other data at 6.50",
}
