"""What the methods of a model give back, as mappings, tables and pictures."""
