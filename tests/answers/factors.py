"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "on_a_line": [
        "centre = (20, 20); coordinates = np.array([-15., 0., 5., 10.]); kept = 350 / 4",
        "centre = [20.0, 20.0]; coordinates = -15, 0, 5, 10; kept = '87,5'",
    ],
    "across": ["kept_across = 125 - 87.5", "kept_across = 75 / 2"],
    "who_matters": [
        "contribution_of_D = 0.28; cos2_of_D = 4 / 5; cos2_of_C = 1 / 5",
        "contribution_of_D = 0.29; cos2_of_D = 0.80; cos2_of_C = '25/125'",
    ],
    "profiles": ["blue_among_blond = 0.74; blue_overall = 0.36", "blue_among_blond = '94/127'; blue_overall = 0.363"],
    "rare_category": [
        "common = 1.0; rare = 99.0; farther_out = 'b'",
        "common = 1; rare = 400 / 4 - 1; farther_out = 'B'",
    ],
    "covariance": [
        """
        def covariance(X):
            return [[np.mean((a - a.mean()) * (b - b.mean())) for b in X.T] for a in X.T]
        """,
        """
        def covariance(X):
            g = X.mean(0)
            return sum(np.outer(x, x) for x in X) / X.shape[0] - np.outer(g, g)
        """,
    ],
    "principal_axes": [
        """
        def principal_axes(X):
            values, vectors = np.linalg.eig(np.cov(X.T, ddof=0))
            order = np.argsort(-values)
            return values[order], -vectors[:, order]
        """,
        """
        def principal_axes(X):
            _, lengths, rows = np.linalg.svd(X - X.mean(0), full_matrices=False)
            return [list(lengths**2 / len(X)), rows.T]
        """,
    ],
    "pca": [
        """
        def pca(X, q):
            U, lengths, _ = np.linalg.svd(X - X.mean(0), full_matrices=False)
            return pd.DataFrame(U * lengths).iloc[:, :q]
        """,
        """
        def pca(X, q):
            axes = principal_axes(X)[1].T
            return [[-np.dot(x - X.mean(0), u) for u in axes[:q]] for x in X]
        """,
    ],
    "sign_clusters": [
        """
        def sign_clusters(F):
            return ["".join("-" if f < 0 else "+" for f in row[:2]) for row in F]
        """,
        """
        def sign_clusters(F):
            return np.where(F[:, 0] >= 0, 10, 20) + np.where(F[:, 1] >= 0, 1, 2)
        """,
    ],
}

WRONG = {
    "on_a_line": {"not_centred": "coordinates = [13, 28, 33, 38]", "divided_by_three": "kept = 116.67"},
    "who_matters": {"ratios_swapped": "contribution_of_D = 0.8; cos2_of_D = 0.29"},
    "profiles": {"column_profile": "blue_among_blond = 94 / 215"},
    "covariance": {
        "n_minus_one": "def covariance(X): Z = X - X.mean(0); return Z.T @ Z / (len(X) - 1)",
        "rows_paired": "def covariance(X): Z = X - X.mean(0); return Z @ Z.T / len(X)",
        "one_mean": "def covariance(X): Z = X - np.mean(X); return Z.T @ Z / len(X)",
    },
    "principal_axes": {
        "smallest_first": "def principal_axes(X): return np.linalg.eigh(covariance(X))",
        "rows_reversed": "def principal_axes(X): w, v = np.linalg.eigh(covariance(X)); return w[::-1], v[::-1]",
        "axes_in_rows": "def principal_axes(X): w, v = np.linalg.eigh(covariance(X)); return w[::-1], v.T[::-1]",
        "absolute_values": """
        def principal_axes(X):
            w, v = np.linalg.eigh(covariance(X)); return w[::-1], abs(v)[:, ::-1]
        """,
        "sample_variances": "def principal_axes(X): w, v = np.linalg.eigh(np.cov(X.T)); return w[::-1], v[:, ::-1]",
    },
    "pca": {
        "shifted": "def pca(X, q): return X @ principal_axes(X)[1][:, :q]",
        "every_axis": "def pca(X, q): return (X - X.mean(0)) @ principal_axes(X)[1]",
    },
    "sign_clusters": {
        "signs_added": "def sign_clusters(F): return 1 * (F[:, 0] >= 0) + 1 * (F[:, 1] >= 0)",
        "zero_negative": "def sign_clusters(F): return 2 * (F[:, 0] > 0) + (F[:, 1] > 0)",
    },
}

COINCIDENCES = {
    ("coordinates", "student_id"): "15 is one of C's marks",
    ("blue_overall", "who_matters_check"): "0.36 is the contribution of the penguins' bill length",
}
