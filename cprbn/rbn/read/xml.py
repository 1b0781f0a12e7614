"""XML as a tree of elements that know their places."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from cprbn.errors import InputError, Place
from cprbn.files import check_text, read_source
from cprbn.limits import TERM_DEPTH, too_deep
from cprbn.rbn.read.syntax import Word


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: list[Element]
    place: Place

    def all(self, *path: str) -> Iterator[Element]:
        for child in self.children:
            if child.tag == path[0]:
                yield from child.all(*path[1:]) if path[1:] else (child,)

    def word(self, attribute: str, default: str | None = None) -> Word:
        text = self.attributes.get(attribute, default)
        if text is None:
            raise InputError(f'this <{self.tag}> has no "{attribute}"', self.place)
        return Word(text.strip(), self.place)


def read_xml(path: Path) -> Element:
    """In the encodings of any other file. An editor that changes one leaves the declaration."""
    source = read_source(path)
    check_text(source)
    lines = [0, *(end.end() for end in re.finditer("\n", source.text))]
    parser = expat.ParserCreate()

    def here() -> Place:
        line = lines[min(parser.CurrentLineNumber, len(lines)) - 1]
        start = min(line + parser.CurrentColumnNumber, len(source.text))
        return Place(source, start, start)

    def begin(tag: str, attributes: dict[str, str]) -> None:
        unclosed[-1].children.append(element := Element(tag, attributes, [], here()))
        unclosed.append(element)
        if len(unclosed) > TERM_DEPTH:
            raise too_deep().at(element.place)

    def refuse(*_: object) -> None:
        raise InputError("a domain file cannot declare XML entities", here())

    unclosed = [Element("", {}, [], Place(source, 0, 0))]
    parser.StartElementHandler = begin
    parser.EndElementHandler = lambda _: unclosed.pop()
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"this is not valid XML: {expat.ErrorString(error.code)}", here()
        ) from None
    return unclosed[0].children[0]
