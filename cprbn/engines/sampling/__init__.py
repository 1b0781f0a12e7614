"""Draw many worlds at once: forwards through a theory, or back through an engine's tables."""
