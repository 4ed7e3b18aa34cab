"""The repository's own sources: building, translating, and the reading edition."""
