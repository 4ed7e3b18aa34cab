"""The kinds of exercise, and how an answer gets its verdict."""
