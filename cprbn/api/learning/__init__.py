"""From a model and its cases to a problem for `tasks.learning`, and back to the user's files."""
