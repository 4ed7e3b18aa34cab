"""The check engine. A chapter's module declares its exercises with these names (see docs/authors.md)."""

from dmlab.kit.checks.coding import Coding
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.hand import Hand, Prediction
from dmlab.kit.checks.values import close, same_partition, same_up_to_signs

__all__ = ["Coding", "Exercise", "Hand", "Prediction", "close", "same_partition", "same_up_to_signs"]
