"""The heading of a column of cases, which needs advice of its own in either language."""

from cprbn.errors import Source

ONLY_ATOMS = "Each column of cases is an atom of the model. Leave out any other, such as an id."


class Heading(Source):
    """The text above a column."""
