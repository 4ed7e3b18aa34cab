"""Answers as students write them. RIGHT must pass; WRONG must get the diagnosis that each is filed under."""

RIGHT = {
    "four_objects": ["by_blocks = 1, 4 + 3, 6, 1; in_all = sum(by_blocks)", "by_blocks = [1., 7, 6, 1]; in_all = '15'"],
    "faulty_list": [
        "different = 3; missing_pairs = {'dc', 'CB', 'bd'}",
        "different = 3; missing_pairs = [('b', 'c'), ('b', 'd'), ('c', 'd')]",
    ],
    "seven_customers": [
        "row_6 = 1, 31, 90, 65, 15, 1; seven_in_three = 3 * 90 + 31",
        "row_6 = np.array([1, 31, 90, 65, 15, 1]); seven_in_three = 301.0",
    ],
    "triangle": [
        "triangle_5 = 15, 20, 27, 37, 52; bell_6 = 203",
        "triangle_5 = np.cumsum([15, 5, 7, 10, 15]); bell_6 = 203",
    ],
    "series": [
        "terms = [1, 8, 13.5, 10.66]; estimate = 12.2",
        "terms = [1, 8, 13.5, 10.66]; estimate = 33.16 / 2.72",
        "terms = [1, 16 / 2, 81 / 6, 256 / 24]; estimate = sum(terms) / np.e",
    ],
    "one_day": ["n_in_a_day = 20.0; n_when_faster = 23", "n_in_a_day = '20'; n_when_faster = 20 + 3"],
    "stirling": [
        """
        from math import comb, factorial
        def stirling(n, k):
            return sum((-1) ** j * comb(k, j) * (k - j) ** n for j in range(k + 1)) / factorial(k)
        """,
        """
        def stirling(n, k):
            table = np.zeros((n + 1, k + 1), dtype=int)
            table[0, 0] = 1
            for i in range(1, n + 1):
                for j in range(1, k + 1):
                    table[i, j] = j * table[i - 1, j] + table[i - 1, j - 1]
            return table[n, k]
        """,
    ],
    "bell": [
        "def bell(n): return sum(stirling(n, k) for k in range(n + 1))",
        """
        from functools import cache
        from math import comb
        @cache
        def bell(n):
            return sum(comb(n - 1, k) * bell(k) for k in range(n)) if n else 1
        """,
    ],
    "add_item": [
        """
        def add_item(blocks, item):
            return [[[item]] + blocks] + [[b + [item] if b is chosen else b for b in blocks] for chosen in blocks]
        """,
        """
        import copy
        def add_item(blocks, item):
            for j in range(len(blocks) + 1):
                new = copy.deepcopy(blocks) + [[]]
                new[j].insert(0, item)
                yield [block for block in new if block]
        """,
    ],
    "partitions": [
        """
        def partitions(items):
            return [new for old in partitions(items[1:]) for new in add_item(old, items[0])] if items else [[]]
        """,
        """
        def partitions(items):
            if not items:
                yield ()
                return
            for rest in partitions(items[1:]):
                yield ({items[0]}, *rest)
                for block in rest:
                    yield (block | {items[0]}, *(other for other in rest if other != block))
        """,
        """
        from itertools import product
        def partitions(items):
            found = set()
            for labels in product(*(range(i + 1) for i in range(len(items)))):
                found.add(frozenset(frozenset(x for x, l in zip(items, labels) if l == j) for j in labels))
            return found
        """,
    ],
}

WRONG = {
    "four_objects": {
        "ordered_groups": "by_blocks = [1, 14, 36, 24]",
        "two_pairs_missed": "by_blocks = [1, 4, 6, 1]",
        "three_and_one_missed": "by_blocks = [1, 3, 6, 1]",
        "two_pairs_counted_twice": "by_blocks = 1, 10, 6, 1",
    },
    "series": {"sum_not_divided": "estimate = 33.17", "rough_constant": "estimate = 33.17 * 0.37"},
    "stirling": {
        "binomial": "def stirling(n, k): return stirling(n - 1, k) + stirling(n - 1, k - 1) if n and k else n == k",
        "no_floor": """
        def stirling(n, k):
            if k == 1 or k == n:
                return 1
            return k * stirling(n - 1, k) + stirling(n - 1, k - 1)
        """,
        "nothing_counts_zero": """
        def stirling(n, k):
            if k == 0 or k > n:
                return 0
            return 1 if k == 1 else k * stirling(n - 1, k) + stirling(n - 1, k - 1)
        """,
    },
    "bell": {
        "zero_for_nothing": "def bell(n): return sum(stirling(n, k) for k in range(1, n + 1))",
        "last_count_left_out": "def bell(n): return sum(stirling(n, k) for k in range(n))",
        "overflow": """
        def bell(n):
            row = np.array([1])
            for _ in range(n):
                row = np.cumsum(np.append(row[-1], row))
            return row[0]
        """,
        "floats": """
        import math
        def bell(n):
            return round(sum(m**n / math.factorial(m) for m in range(100)) / math.e)
        """,
    },
    "add_item": {
        "never_alone": "def add_item(p, x): return [p[:j] + [p[j] + [x]] + p[j + 1:] for j in range(len(p))]",
        "other_blocks_lost": "def add_item(p, x): return [[block + [x]] for block in p] + [p + [[x]]]",
        "blocks_shared": """
        def add_item(blocks, item):
            found = []
            for j in range(len(blocks)):
                new = blocks.copy()
                new[j].append(item)
                found.append(new)
            return found + [blocks + [[item]]]
        """,
    },
    "partitions": {
        "neighbours_only": """
        def partitions(items):
            if not items:
                return [[]]
            return [[items[:i]] + rest for i in range(1, len(items) + 1) for rest in partitions(items[i:])]
        """,
        "every_order": """
        from itertools import combinations
        def partitions(items):
            if not items:
                return [[]]
            blocks = [block for size in range(len(items)) for block in combinations(items, size + 1)]
            return [[block] + rest for block in blocks for rest in partitions([x for x in items if x not in block])]
        """,
    },
}

# Where an expected value is in view for another reason.
COINCIDENCES = {
    ("row_6", "faulty_list_check"): "15 is also S(5, 2)",
    ("row_6", "seven_customers_check"): "15 is also B(4)",
    ("triangle_5", "seven_customers_check"): "by the rule, row 5 starts with the last entry of row 4",
    ("n_in_a_day", "partitions_check"): "a customer has 20 visits",
}
