"""Find the objects that nothing tells apart, and keep a few of each class in the program."""
