"""A whole term: exceptions, marks from elsewhere, the total, and the report on it."""
