"""Marking essays by hand: offline pages for the markers, and their marks taken back into the gradebook."""
