"""Reading and grounding CP-theories."""
