"""Telling partitions apart, and counting them with Stirling's recurrence."""

from math import factorial

from dmlab.kit import Mistake
from dmlab.kit.display.writing import listed, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _, ngettext
from dmlab.methods.bell import stirling
from dmlab.problems.notation import LETTERS


def _recurrence(n: int, k: int) -> str:
    joins, alone = stirling(n - 1, k), stirling(n - 1, k - 1)
    return f"S({n}, {k}) = {k} × S({n - 1}, {k}) + S({n - 1}, {k - 1}) = {k} × {joins} + {alone} = {stirling(n, k)}"


def partitions(dice: Dice) -> Problem | None:
    n, k = dice.pick([(6, 3), (6, 4), (7, 3), (7, 4), (7, 5), (8, 3), (8, 4), (8, 5), (8, 6)])
    labels = dice.shuffled([*range(k), *dice.several(n - k, 0, k - 1)])
    order = list(dict.fromkeys(labels))
    renumbered = [order.index(label) for label in labels]
    blocks = [{LETTERS[i] for i in range(n) if labels[i] == label} for label in order]
    known = [stirling(n - 2, j) for j in range(1, n - 1)]
    alone, joins, count = stirling(n - 1, k - 1), stirling(n - 1, k), stirling(n, k)
    factor_forgotten = _("You add the two numbers as they are. The new object can join any of the existing blocks.")
    steps = [
        Step(
            "my_labels",
            ngettext(
                "Write the same partition with other labels: A's block is 0, the next block met from the left "
                "is 1, and so on. Give the {n} new label.",
                "Write the same partition with other labels: A's block is 0, the next block met from the left "
                "is 1, and so on. Give the {n} new labels.",
                n,
            ).format(n=n),
            renumbered,
            _("List the blocks in the order of their first objects. Objects that shared a label still share one."),
            [listed(blocks), table(["", *LETTERS[:n]], [[_("new label"), *renumbered]])],
            [
                Mistake("unchanged", labels, _("These are the old labels. Rename the blocks as you meet them.")),
                Mistake(
                    "from_one",
                    [label + 1 for label in renumbered],
                    _("You number the blocks from 1. Here the first is 0."),
                ),
            ],
        ),
        Step(
            "my_next_row",
            _("Give S({n}, {fewer}) and S({n}, {k}).").format(n=n - 1, fewer=k - 1, k=k),
            [alone, joins],
            _("The last object joins one of k blocks or stays alone: S(n, k) = k × S(n − 1, k) + S(n − 1, k − 1)."),
            [_recurrence(n - 1, k - 1), _recurrence(n - 1, k)],
            [
                Mistake(
                    "factor_forgotten",
                    [stirling(n - 2, j) + stirling(n - 2, j - 1) for j in (k - 1, k)],
                    factor_forgotten,
                ),
                Mistake(
                    "factor_misplaced",
                    [stirling(n - 2, j) + j * stirling(n - 2, j - 1) for j in (k - 1, k)],
                    _("You multiply the wrong term. The factor k goes with the partitions that have k blocks already."),
                ),
            ],
        ),
        Step(
            "my_count",
            ngettext(
                "How many partitions of these {n} objects have exactly {k} block?",
                "How many partitions of these {n} objects have exactly {k} blocks?",
                k,
            ).format(n=n, k=k),
            count,
            _("This is S(n, k). Apply the same rule once more, to the two numbers that you have just found."),
            [_recurrence(n, k)],
            [
                Mistake("factor_forgotten", alone + joins, factor_forgotten),
                Mistake(
                    "ordered",
                    count * factorial(k),
                    _("You count each way of numbering the blocks. Renaming them gives the same partition."),
                ),
            ],
            follows=lambda my_next_row: my_next_row[0] + k * my_next_row[1],
        ),
        Step(
            "my_apart",
            _("In how many of those partitions are A and B in different blocks?"),
            count - joins,
            _("Count the partitions that keep A and B together, by gluing the two into one object. Subtract them."),
            [f"S({n}, {k}) − S({n - 1}, {k}) = {count} − {joins} = {count - joins}"],
            [
                Mistake("together", joins, _("These partitions keep A and B together. Count the others.")),
                Mistake(
                    "block_lost",
                    count - alone,
                    _("Gluing A to B leaves one object fewer, but the number of blocks stays the same."),
                ),
            ],
            follows=[
                lambda my_next_row, my_count: my_count - my_next_row[1],
                lambda my_next_row: my_next_row[0] + (k - 1) * my_next_row[1],
            ],
        ),
    ]
    statement: list[Block] = [
        ngettext(
            "These {n} objects are split into {k} block. Objects with the same label share a block.",
            "These {n} objects are split into {k} blocks. Objects with the same label share a block.",
            k,
        ).format(n=n, k=k),
        table(["", *LETTERS[:n]], [[_("label"), *labels]]),
        _("S(n, k) is the number of partitions of n objects into k blocks. Here is one row of its table."),
        table(["k", *range(1, n - 1)], [[f"S({n - 2}, k)", *known]]),
    ]
    return Problem(_("Counting partitions"), statement, steps, {"labels": labels, "k": k})
