"""A junction tree on numpy."""
