"""Top-down grounding on ProbLog's engine, for rules of any kind."""
