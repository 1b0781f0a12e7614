"""Stock ProbLog as an engine."""
