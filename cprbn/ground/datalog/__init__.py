"""Bottom-up grounding on clingo, for function-free rules."""
