"""The record of each submission, the rule for its mark, and the pages that show it."""
