"""The questions other than marginals."""
