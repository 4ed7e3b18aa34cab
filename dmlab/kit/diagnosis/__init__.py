"""Saying why an answer is wrong."""
