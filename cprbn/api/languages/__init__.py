"""A model of either language behind one interface."""
