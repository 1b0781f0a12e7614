"""From a program and its question to a ground theory."""
