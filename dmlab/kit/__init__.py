"""What exercises are declared with, on any subject. docs/exercises.md is its manual."""

from dmlab.kit.checks.coding import Coding
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.hand import Hand, Prediction
from dmlab.kit.checks.personal import Personal
from dmlab.kit.checks.values import close, same_partition, same_up_to_signs
from dmlab.kit.diagnosis.known import Mistake
from dmlab.kit.display.writing import table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Problem, Step

__all__ = [
    "Coding",
    "Dice",
    "Exercise",
    "Hand",
    "Mistake",
    "Personal",
    "Prediction",
    "Problem",
    "Step",
    "close",
    "same_partition",
    "same_up_to_signs",
    "table",
]
