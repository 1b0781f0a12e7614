"""Lifting: ground a few members of each class of objects, and account for all the others."""
