"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "first_swap": [
        "cost_4_32, cost_4_12, cost_11_32 = 41.0, 31.0, 34.0",
        "cost_4_32 = 3 + 2 + 7 + 8 + 10 + 11; cost_4_12 = 31; cost_11_32 = '34'",
    ],
    "medoid_cost": [
        "def medoid_cost(D, medoids): return sum(min(row[j] for j in medoids) for row in D)",
        "def medoid_cost(D, m): return np.sum(np.sort(D[m], axis=0)[0])",
    ],
    "best_swap": [
        """
        def best_swap(D, medoids):
            trials = [[*(set(medoids) - {old}), new] for old in medoids for new in range(len(D)) if new not in medoids]
            return min([medoids, *reversed(trials)], key=lambda trial: medoid_cost(D, trial))
        """,
        """
        def best_swap(D, medoids):
            best, lowest = set(medoids), D[medoids].min(0).sum()
            for row in set(range(len(D))) - best:
                for j in range(len(medoids)):
                    trial = np.append(np.delete(medoids, j), row)
                    if D[trial].min(0).sum() <= lowest:
                        best, lowest = set(trial), D[trial].min(0).sum()
            return best
        """,
    ],
    "far_customer": ["far_medoids = {50, 11}", "far_medoids = np.array([11.0, 50.0])"],
    "first_modes": [
        "mismatches_of_c = 1, 2; cluster_0 = 'ABCD'; mode_1 = 'garden', 'cash', 'weekday'",
        "mismatches_of_c = [1.0, 2.0]; cluster_0 = {'d', 'c', 'b', 'a'}; mode_1 = ['Garden', 'Cash', 'Weekday']",
    ],
    "cluster_mode": [
        "def cluster_mode(rows): return pd.DataFrame(rows).mode().iloc[0]",
        "def cluster_mode(rows): return [max(column[::-1], key=list(column).count) for column in zip(*rows)]",
    ],
    "mixed_cost": [
        "def mixed_cost(x, w, g, m, gamma): return np.linalg.norm(x - g) ** 2 + gamma * np.count_nonzero(w != m)",
        """
        def mixed_cost(numbers, words, means, modes, gamma):
            cost = sum((a - b) ** 2 for a, b in zip(numbers, means))
            return cost + sum(gamma for a, b in zip(words, modes) if a != b)
        """,
    ],
    "two_point_kernel": [
        "totals = (29, 26, 24, 25, 76); kernel = {15, 14}; kernel_cost = 49 / 2",
        "totals = np.array([29, 26, 24, 25, 76]); kernel = 15, 14; kernel_cost = '24,5'",
    ],
    "find_forms": ["n_forms = 5.0; form_sizes = 2, 2, 1, 1, 1", "form_sizes = [2] * 2 + [1] * 3; n_forms = 5"],
}

WRONG = {
    "first_swap": {
        "squared": "cost_4_32 = 347",
        "old_clusters": "cost_4_12 = 61",
        "old_medoid_left_out": "cost_4_12 = 11",
    },
    "medoid_cost": {
        "every_medoid": "def medoid_cost(D, m): return D[:, m].sum()",
        "wrong_axis": "def medoid_cost(D, m): return D[:, m].min(axis=0).sum()",
    },
    "best_swap": {
        "first_that_helps": """
        def best_swap(D, medoids):
            for j in range(len(medoids)):
                for row in range(len(D)):
                    trial = medoids.copy()
                    trial[j] = row
                    if medoid_cost(D, trial) < medoid_cost(D, medoids):
                        return trial
            return medoids
        """,
        "swaps_pile_up": """
        def best_swap(D, medoids):
            best = list(medoids)
            for j in range(len(medoids)):
                for row in range(len(D)):
                    trial = list(best)
                    trial[j] = row
                    if medoid_cost(D, trial) < medoid_cost(D, best):
                        best = trial
            return best
        """,
        "always_swaps": """
        def best_swap(D, m):
            trials = [np.where(m == old, new, m) for old in m for new in range(len(D)) if new not in m]
            return min(trials, key=lambda trial: medoid_cost(D, trial))
        """,
    },
    "far_customer": {"medoids_never_yield": "far_medoids = [2, 14]", "row_numbers": "far_medoids = [3, 7]"},
    "cluster_mode": {
        "counts_returned": "def cluster_mode(rows): return [np.unique(c, return_counts=True)[1].max() for c in rows.T]",
        "positions_returned": "def cluster_mode(r): return [np.unique(c, return_counts=True)[1].argmax() for c in r.T]",
        "last_in_the_alphabet": "def cluster_mode(rows): return [max(column) for column in rows.T]",
    },
    "mixed_cost": {
        "matches_counted": "def mixed_cost(x, w, g, m, gamma): return ((x - g) ** 2).sum() + gamma * (w == m).sum()",
        "root_taken": "def mixed_cost(x, w, g, m, gamma): return np.linalg.norm(x - g) + gamma * (w != m).sum()",
    },
}

# Where an expected value is in view for another reason.
COINCIDENCES = {
    ("cost_4_12", "first_swap_check"): "the distance from 1 to 32",
    ("far_medoids", "best_swap_check"): "the statement's own 50",
    ("mode_1", "far_customer_check"): "a row of the data",
    ("kernel", "mixed_cost_check"): "the cluster that the answer is chosen from",
}
