"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "roles": [
        "counts = 2, 3, 4, 3, 3, 2, 2; core = {11, 10, 8, 5}; border = 2; noise = 20, 18",
        "counts = np.array([2, 3, 4, 3, 3, 2, 2]); core = [5., 8., 10., 11.]; border = (2,); noise = {18, 20}",
    ],
    "count_of_one": ["n_noise, n_clusters = 0, 4", "n_noise = 0.0; n_clusters = '4'"],
    "core_points": [
        """
        import math
        def core_points(X, eps, m):
            return [sum(math.dist(x, y) <= eps for y in X) >= m for x in X]
        """,
        "def core_points(X, eps, m): return np.sort(dmlab.distances(X), axis=1)[:, m - 1] <= eps",
    ],
    "grow_cluster": [
        """
        def grow_cluster(X, start, eps, m):
            inside = np.arange(len(X)) == start
            for _ in X:
                inside = (cdist(X[inside & core_points(X, eps, m)], X) <= eps).any(axis=0)
            return np.flatnonzero(inside)
        """,
        """
        def grow_cluster(X, start, eps, m):
            seen = []
            def visit(i):
                seen.append(i)
                near = [j for j in range(len(X)) if ((X[i] - X[j]) ** 2).sum() <= eps ** 2]
                for j in near if len(near) >= m else []:
                    if j not in seen:
                        visit(j)
            visit(start)
            return seen
        """,
    ],
    "first_split": [
        "first_to_leave = 20; difference_18 = 54 / 5 - 2; splinter_group = 20, 18; split_height = 18.0",
        "first_to_leave = [20]; difference_18 = '44/5'; splinter_group = {18, 20}; split_height = 18",
    ],
    "differences": [
        "def differences(D, s, g): return D[s][:, s].sum(1) / (len(s) - 1) - D[s][:, g].mean(1)",
        """
        def differences(D, stay, group):
            for i in stay:
                yield np.mean([D[i][j] for j in stay if j != i]) - np.mean([D[i][j] for j in group])
        """,
    ],
    "count_votes": [
        "votes_of_c = 1, 1, -1, 1; score_two = 3 + 1 + 1 + 1; score_one = -2.0",
        "votes_of_c = np.array([1., 1., -1., 1.]); score_two = 6; score_one = '-2'",
    ],
    "condorcet_score": [
        "def condorcet_score(S, labels): return np.triu(S * (labels[:, None] == labels), 1).sum()",
        "def condorcet_score(S, l): return (sum(S[l == c][:, l == c].sum() for c in set(l)) - np.trace(S)) / 2",
    ],
}

WRONG = {
    "roles": {"named_by_row": "core = [1, 2, 3, 4]"},
    "count_of_one": {"lone_points_as_noise": "n_noise = 2; n_clusters = 2"},
    "first_split": {
        "itself_counted": "first_to_leave = 20; difference_18 = 54 / 6 - 2",
        "leaver_counted": "difference_18 = 7.33",
    },
    "core_points": {
        "one_too_many": "def core_points(X, eps, m): return (cdist(X, X) <= eps).sum(1) > m",
        "strict_radius": "def core_points(X, eps, m): return (cdist(X, X) < eps).sum(1) >= m",
    },
    "grow_cluster": {
        "one_step": "def grow_cluster(X, start, eps, m): return np.where(cdist(X, X)[start] <= eps)[0]",
        "through_borders": """
        def grow_cluster(X, start, eps, m):
            members = [start]
            for i in members:
                members += [j for j in np.flatnonzero(cdist(X, X)[i] <= eps) if j not in members]
            return members
        """,
    },
    "differences": {
        "counts_itself": "def differences(D, s, g): return [D[i, s].mean() - D[i, g].mean() for i in s]",
        "sums": "def differences(D, s, g): return [D[i, s].sum() - D[i, g].sum() for i in s]",
    },
    "condorcet_score": {
        "whole_blocks": "def condorcet_score(S, labels): return S[labels[:, None] == labels].sum()",
        "with_diagonal": "def condorcet_score(S, labels): return np.triu(S * (labels[:, None] == labels)).sum()",
    },
}

COINCIDENCES = {
    **dict.fromkeys([("core", "student_id"), ("noise", "student_id")], "the seven customers"),
    **dict.fromkeys([("core", "roles_check"), ("noise", "roles_check")], "the seven customers, in code"),
    **dict.fromkeys(
        [(name, "grow_cluster_check") for name in ("core", "first_to_leave", "splinter_group", "split_height")],
        "the seven customers again",
    ),
}
