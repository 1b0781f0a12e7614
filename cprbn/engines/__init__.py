"""The exact engines."""
