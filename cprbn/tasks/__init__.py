"""The questions that a model answers, each a path through the stages before."""
