"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "ten_days": [
        "total = 52.0; peaks = 2; heavy = 2 + 15; dry_spell = 3",
        "total = 12 + 3 + 0.5 + 25 + 10 + 1.5; peaks = 2.0; heavy = 17.0; dry_spell = np.int64(3)",
    ],
    "which_features": ["asked = {'peaks', 'heavy'}", "asked = 'Heavy', 'Peaks'"],
    "read_the_tree": [
        "new_clusters = 2, 4, 3; years_wrong = 2",
        "new_clusters = np.array([2, 4, 3]); years_wrong = 2.",
    ],
    "three_years": ["groups = 2, 3, 4", "groups = pd.Series([2, 3, 4])"],
    "late_storm": [
        "day_by_day = [28.28, 20]; by_running_totals = [20, 34.64]",
        "day_by_day = np.sqrt([800, 400]); by_running_totals = np.sqrt([400, 1200])",
    ],
    "rain_features": [
        """
        def rain_features(rain):
            above = [[mm - 10 for mm in season if mm > 10] for season in rain]
            return [sum(season) for season in rain], list(map(len, above)), list(map(sum, above))
        """,
        """
        def rain_features(rain):
            table = pd.DataFrame(rain).T
            return table.sum(), table.gt(10).sum(), (table[table > 10] - 10).sum()
        """,
    ],
    "longest_dry_spell": [
        """
        def longest_dry_spell(days):
            return max(map(len, "".join("d" if mm < 1 else "w" for mm in days).split("w")))
        """,
        """
        def longest_dry_spell(days):
            return np.diff([-1, *np.flatnonzero(days >= 1), len(days)]).max() - 1
        """,
    ],
    "pair_agreement": [
        """
        def pair_agreement(a, b):
            agree = (a[:, None] == a) == (b[:, None] == b)
            return agree[np.triu_indices(len(a), 1)].mean()
        """,
        """
        from itertools import permutations
        def pair_agreement(a, b):
            return np.mean([(p == q) == (r == s) for (p, r), (q, s) in permutations(zip(a, b), 2)])
        """,
    ],
    "study_group": [
        "def study_group(index, peaks): return [[1, 2, 4], [3, 3, 5]][int(peaks > 6)][(index > 28) + (index > 45)]",
        """
        def study_group(index, peaks):
            if peaks >= 7:
                return 5 if index > 45 else 3
            return 4 if index > 45 else 2 if index > 28 else 1
        """,
    ],
}

WRONG = {
    "late_storm": {"final_totals": "by_running_totals = [0, 20]"},
    "ten_days": {"ten_counted": "peaks = 3", "whole_days_added": "heavy = 37"},
    "read_the_tree": {"threshold_excluded": "new_clusters = [2, 1, 3]"},
    "rain_features": {
        "at_least_ten": "def rain_features(r): return r.sum(1), (r >= 10).sum(1), (r - 10).clip(0).sum(1)",
        "whole_peaks": "def rain_features(r): return r.sum(1), (r > 10).sum(1), (r * (r > 10)).sum(1)",
    },
    "longest_dry_spell": {
        "all_dry_days": "def longest_dry_spell(days): return (days < 1).sum()",
        "last_spell_missed": """
        def longest_dry_spell(days):
            best = run = 0
            for mm in days:
                if mm < 1:
                    run += 1
                else:
                    best, run = max(best, run), 0
            return best
        """,
    },
    "pair_agreement": {
        "labels_compared": "def pair_agreement(a, b): return sum(a == b) / len(a)",
        "with_itself": "def pair_agreement(a, b): return ((a[:, None] == a) == (b[:, None] == b)).mean()",
    },
    "study_group": {
        "strict_thresholds": """
        def study_group(index, peaks):
            if index < 45:
                return (1 if index < 28 else 2) if peaks < 6 else 3
            return 4 if peaks < 6 else 5
        """,
        "index_asked_first": """
        def study_group(index, peaks):
            if index <= 28:
                return 1
            if index <= 45:
                return 2 if peaks <= 6 else 3
            return 4 if peaks <= 6 else 5
        """,
    },
}

COINCIDENCES = {
    ("asked", "longest_dry_spell_check"): "the columns that are clustered, from which the student must reason",
    ("groups", "read_the_tree_check"): "the header of a cross table",
    ("groups", "pair_agreement_check"): "the second tree's leaves and counts",
    ("day_by_day", "three_years_check"): "20 mm is the storm of the statement",
    ("by_running_totals", "three_years_check"): "20 mm is the storm of the statement",
}
