"""The core program that every input language becomes, and the passes over it."""
