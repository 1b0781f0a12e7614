"""A program as text for stock ProbLog."""
