"""The result of `network`."""

from typing import NamedTuple


class Network(NamedTuple):
    """`atoms` has each atom's node in a .net or .bif file, and `evidence` each observed state."""

    atoms: dict[str, str]
    evidence: dict[str, str]
    text: str  # of the file
    suffix: str

    def __repr__(self) -> str:
        return f"<a network, as {len(self.text):,} characters of {self.suffix}>"

    def _repr_svg_(self) -> str | None:
        return self.text if self.suffix == ".svg" else None
