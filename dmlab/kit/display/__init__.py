"""Boards, pictures, explorers and pages, for any subject."""
