"""Plain enumerations of worlds, which share no code with cprbn."""
