"""A theory in causal order, and a sweep through the states that it can be in."""
