"""Ways for a test to run cprbn."""
