"""Relational Bayesian networks: their files, meaning and faults."""
