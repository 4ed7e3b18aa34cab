"""A course's folder: creating it, releasing assignments, handing them out, and printing exams."""
