"""Reading a confusion matrix off twenty predictions."""

from dmlab.kit import Mistake
from dmlab.kit.display.writing import equals, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _

ROWS = 20
OUTCOMES = [("+", "+"), ("+", "−"), ("−", "+"), ("−", "−")]  # (true class, prediction)


def confusion(dice: Dice) -> Problem | None:
    hits, misses, alarms = dice.between(2, 12), dice.between(1, 6), dice.between(1, 6)
    counts = [hits, misses, alarms, passes := ROWS - hits - misses - alarms]
    if passes < 2 or misses + alarms >= ROWS / 2 or len(set(counts)) < 4:
        return None
    rows = dice.shuffled(outcome for outcome, count in zip(OUTCOMES, counts, strict=True) for _row in range(count))
    truth, predicted = (list(column) for column in zip(*rows, strict=True))
    miss_cost, alarm_cost = dice.between(4, 9), dice.between(1, 3)
    accuracy, precision, recall = (hits + passes) / ROWS, hits / (hits + alarms), hits / (hits + misses)
    cost = misses * miss_cost + alarms * alarm_cost
    header = ["", _("predicted +"), _("predicted −")]
    steps = [
        Step(
            "my_counts",
            _("Give four counts: frauds flagged, frauds missed, honest payments flagged, honest payments cleared."),
            counts,
            _("Tally each payment in a table, with its actual class as the row and its prediction as the column."),
            [table(header, [[_("actually +"), hits, misses], [_("actually −"), alarms, passes]])],
            [
                Mistake(
                    "transposed",
                    [hits, alarms, misses, passes],
                    _("You swap the two kinds of error. A missed fraud is actually + and predicted −."),
                ),
                Mistake("classes_swapped", counts[::-1], _("You read the classes the wrong way round. A fraud is +.")),
            ],
        ),
        Step(
            "my_accuracy",
            _("Give the accuracy, between 0 and 1."),
            accuracy,
            _("Accuracy is the share of all the rows that are predicted rightly."),
            [f"({hits} + {passes}) / {ROWS} {equals(accuracy)}"],
            [
                Mistake("error_rate", 1 - accuracy, _("This is the error rate. Count the right predictions.")),
                Mistake("positives_only", hits / ROWS, _("To clear an honest payment is a right prediction too.")),
            ],
            follows=[
                lambda my_counts: (my_counts[0] + my_counts[3]) / ROWS,
                lambda my_counts: (my_counts[0] + my_counts[3]) / sum(my_counts),
            ],
        ),
        Step(
            "my_rates",
            _("Give the precision, then the recall, of the class +."),
            [precision, recall],
            _("Divide the frauds flagged by all the flagged payments for precision, and by all the frauds for recall."),
            [
                _("Precision: {calculation}").format(calculation=f"{hits} / ({hits} + {alarms}) {equals(precision)}"),
                _("Recall: {calculation}").format(calculation=f"{hits} / ({hits} + {misses}) {equals(recall)}"),
            ],
            [
                Mistake(
                    "swapped",
                    [recall, precision],
                    _("You swap the two. Precision asks how many flags are right; recall, how many frauds are found."),
                ),
                Mistake(
                    "other_class",
                    [passes / (passes + misses), passes / (passes + alarms)],
                    _("These are the rates of the class −. Start from the frauds that are flagged."),
                ),
            ],
            follows=lambda my_counts: [my_counts[0] / (my_counts[0] + my_counts[errors]) for errors in (2, 1)],
        ),
        Step(
            "my_cost",
            _("A missed fraud costs {miss}, and an honest payment flagged costs {alarm}. Give the total cost.").format(
                miss=miss_cost, alarm=alarm_cost
            ),
            cost,
            _("Multiply the number of errors of each kind by the cost of that kind, and add up."),
            [f"{misses} × {miss_cost} + {alarms} × {alarm_cost} = {cost}"],
            [
                Mistake(
                    "costs_swapped",
                    misses * alarm_cost + alarms * miss_cost,
                    _("You swap the two costs. A missed fraud is actually + and predicted −."),
                ),
                Mistake("per_row", cost / ROWS, _("This is the mean cost of a row. Give the total.")),
            ],
            follows=lambda my_counts: my_counts[1] * miss_cost + my_counts[2] * alarm_cost,
        ),
    ]
    statement: list[Block] = [
        _(
            "A model was tested on twenty payments. A fraud is +, and an honest payment is −. "
            "A payment that is predicted + is flagged; the others are cleared."
        )
    ]
    for half in (slice(0, 10), slice(10, 20)):
        header = [_("payment"), *map(str, range(1, ROWS + 1)[half])]
        statement.append(table(header, [[_("actual class"), *truth[half]], [_("prediction"), *predicted[half]]]))
    data = {"truth": truth, "predicted": predicted, "miss_cost": miss_cost, "alarm_cost": alarm_cost}
    return Problem(_("A confusion matrix"), statement, steps, data)
