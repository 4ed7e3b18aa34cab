"""Finding the notebook in what a student handed in, and mending it."""
