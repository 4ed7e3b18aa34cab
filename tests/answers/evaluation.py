"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "five_days": [
        "answers = 'yes', 'no', 'yes', 'yes', 'no'; test_accuracy = 0.8",
        "answers = 'Yes No Yes Yes No'.split(); test_accuracy = '4/5'",
    ],
    "three_folds": [
        "rule_0 = 'yes', 'yes', 'no'; right_by_fold = 1, 3, 2; cv_accuracy = 0.43",
        "rule_0 = ['Yes', 'Yes', 'No']; right_by_fold = np.array([1, 3, 2]); cv_accuracy = 0.42",
    ],
    "ten_folds": [
        "days_right = 10; percent_right = 71.42; percent_wrong = 28.57",
        "days_right = 10; percent_right = 1000 / 14; percent_wrong = 100 - percent_right",
    ],
    "price_of_a_leaf": [
        "costs_at_4 = 204, 176, 199, 472; leaves_at_4 = 7; leaves_at_2 = 27",
        "costs_at_4 = [200, 148, 91, 0] + 4 * np.array([1, 7, 27, 118]); leaves_at_4, leaves_at_2 = 7.0, 27.0",
    ],
    "read_the_matrix": [
        "accuracy = 0.72; recall = 0.39; precision = 0.53; cost = 339",
        "accuracy = 0.71; recall = '39/100'; precision = 0.534; cost = 5 * 61 + 34",
    ],
    "naive_bayes": [
        "days_like_saturday = 3, 1, 4, 3; probability_no = 0.79",
        "days_like_saturday = [3, 1, 4, 3]; probability_no = 0.021 / (0.021 + 0.0053)",
    ],
    "break_even": ["limit = 0.17", "limit = 0.16"],
    "sorted_rows": ["iris_accuracy = 0.0", "iris_accuracy = 0 / 150"],
    "deal": [
        "def deal(order, k): return [list(order).index(row) % k for row in range(len(order))]",
        """
        def deal(order, k):
            folds = np.empty(len(order))
            for fold in range(k):
                folds[order[fold::k]] = fold
            return folds
        """,
    ],
    "stratified_folds": [
        "def stratified_folds(labels, n_folds): return deal(np.argsort(labels), n_folds)",
        """
        def stratified_folds(labels, k):
            folds, dealt = [None] * len(labels), 0
            for label in set(labels):
                for row in np.random.permutation(np.flatnonzero(labels == label)):
                    folds[row], dealt = dealt % k, dealt + 1
            return folds
        """,
        "def stratified_folds(labels, k): return labels.argsort().argsort().astype(float) % k",
    ],
    "cross_validate": [
        """
        def cross_validate(X, y, folds, model):
            answers = y.copy()
            for f in set(folds):
                answers[folds == f] = model(X[folds != f], y[folds != f], X[folds == f])
            return (answers == y).mean()
        """,
        """
        from sklearn.metrics import accuracy_score
        def cross_validate(X, y, folds, classify):
            answers = [classify(list(X[folds != f]), list(y[folds != f]), [x])[0] for x, f in zip(X, folds)]
            return accuracy_score(y, answers)
        """,
    ],
    "confusion_matrix": [
        "def confusion_matrix(a, p, m): return np.eye(m)[a].T @ np.eye(m)[p]",
        "def confusion_matrix(a, p, m): return [[sum((a == i) & (p == j)) for j in range(m)] for i in range(m)]",
    ],
    "refuse": [
        "def refuse(risks, a, b): return risks >= b / (a + b)",
        "def refuse(risks, a, b): return [1 if r * a > (1 - r) * b else 0 for r in risks]",
    ],
}

_LOOP = """
def cross_validate(X, y, folds, classify):
    hits = [classify({}, X[folds == f]) == y[folds == f] for f in np.unique(folds)]
    return {}
"""

WRONG = {
    "five_days": {"error_rate": "test_accuracy = 0.2"},
    "three_folds": {"three_scores_averaged": "cv_accuracy = 0.433"},
    "price_of_a_leaf": {"cost_for_leaves": "leaves_at_4 = 176"},
    "ten_folds": {"mean_of_folds": "percent_right = 70", "cut_then_subtracted": "percent_wrong = 28.58"},
    "naive_bayes": {"not_normalised": "probability_no = 0.0206"},
    "deal": {
        "in_line_order": "def deal(order, k): return [place % k for place, row in enumerate(order)]",
        "by_row_number": "def deal(order, k): return [row % k for row in order]",
    },
    "stratified_folds": {
        "classes_ignored": "def stratified_folds(labels, k): return [i % k for i in range(len(labels))]",
        "order_taken_for_places": "def stratified_folds(labels, k): return np.argsort(labels, stable=True) % k",
        "restarted": """
        def stratified_folds(labels, k):
            folds = np.zeros(len(labels), int)
            for label in np.unique(labels):
                folds[labels == label] = np.arange(sum(labels == label)) % k
            return folds
        """,
    },
    "cross_validate": {
        "trained_on_everything": _LOOP.format("X, y", "sum(map(sum, hits)) / len(y)"),
        "folds_averaged": _LOOP.format("X[folds != f], y[folds != f]", "np.mean([h.mean() for h in hits])"),
    },
    "confusion_matrix": {
        "absent_classes_dropped": "def confusion_matrix(a, p, m): return pd.crosstab(a, p)",
        "counted_once": """
        def confusion_matrix(actual, predicted, m):
            table = np.zeros((m, m))
            table[actual, predicted] += 1
            return table
        """,
    },
    "refuse": {
        "costs_ignored": "def refuse(risks, a, b): return risks > 1 - risks",
        "swapped_costs": "def refuse(risks, a, b): return risks > a / (a + b)",
    },
}

# Where an expected value is in view for another reason.
COINCIDENCES = {
    ("leaves_at_2", "cross_validate_check"): "the table that the answer is chosen from",
}
