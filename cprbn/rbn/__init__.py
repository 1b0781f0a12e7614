"""Relational Bayesian networks: read them, work out their meaning, and translate them."""
