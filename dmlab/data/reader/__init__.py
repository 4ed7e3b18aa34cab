"""Reading users' files as tables."""
