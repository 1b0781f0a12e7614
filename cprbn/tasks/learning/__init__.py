"""Maximum likelihood for the numbers that a model leaves open, from partly observed cases."""
