"""What the names in a network mean, and what each of its atoms depends on."""
