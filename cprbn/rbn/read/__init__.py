"""From the files of a relational Bayesian network to its statements and its domain."""
