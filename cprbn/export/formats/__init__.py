"""A Bayesian network as text for other tools to compute with."""
