"""From a network and its domain to the core program."""
