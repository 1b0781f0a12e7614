"""A file for each command: its options, and how it prints its result."""
