"""The Bayesian network of a ground theory."""
