"""The values of a network's categorical atoms, for the columns of cases."""

from cprbn.api.rbn import RelationalNetwork
from cprbn.errors import Place
from cprbn.rbn.read.parser import parse_literal


def spellings(network: RelationalNetwork, heading: Place) -> dict[str, str]:
    """The literal for each value, or none if the heading is true or false."""
    atom, value, _ = parse_literal(heading.source)
    signature = network.written.signatures.get(atom.name.text)
    if value or not signature:
        return {}
    quoted = {name: f'"{name}"' if "'" in name else f"'{name}'" for name in signature.values}
    return {name: f"{heading.source.text}={text}" for name, text in quoted.items()}
