"""Pencil-and-paper problems drawn from a seed: dice, steps and practice."""
