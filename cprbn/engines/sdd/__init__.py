"""Compilation to sentential decision diagrams, on PySDD."""
