"""Programs and networks for other tools, and pictures."""
