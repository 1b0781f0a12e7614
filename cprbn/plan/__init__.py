"""From a ground theory to plans: decided from structure, and run with any numbers."""
