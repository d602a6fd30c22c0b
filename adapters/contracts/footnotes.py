"""The footnotes of a table's cells."""

import re
from collections import defaultdict

from adapters.contracts.document import Document, plain
from adapters.contracts.fields import Field
from adapters.contracts.structure import Passage

_MARK = r"\*{1,3}|[†‡]|[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}"
_OPENS = re.compile(rf"[_>( ]*({_MARK})")
_ENDS = re.compile(rf"(?<=[\w)]) ?({_MARK})$")
_BOLD = re.compile(r"\*\*(?=[^\s*])([^*]+)\*\*")


def _unstressed(raw: str) -> str:
    """Less its bold type, whose stars are no marks."""
    return _BOLD.sub(r"\1", raw.replace("\\*", "\0")).replace("\0", "*").strip()


def is_a_footnote(sentence: Passage) -> bool:
    is_an_item = sentence.quote.startswith("* ") and sentence.bulleted
    return bool(_OPENS.match(_unstressed(sentence.quote))) and not (sentence.cells or is_an_item)


class Footnotes:
    def __init__(self, document: Document) -> None:
        self._notes: dict[tuple[tuple[str, ...], str], list[Passage]] = defaultdict(list)
        for each in document.sentences:
            if not each.cells and (mark := _OPENS.match(_unstressed(each.quote))):
                self._notes[each.headings, mark[1]].append(each)
        self._headers = document.headers

    def on(self, field: Field) -> list[Passage] | None:
        """Those that its cell, row or column points to. None if a mark matches none of the section's."""
        row, own = field.passage, {_bare(field.text), *(_bare(each.text) for each in field.labels)}
        lines = filter(None, (row, self._headers.get(row.place)) if row.header else ())
        cells = (_unstressed(cell) for line in lines for cell in line.quote.split("|"))
        marks = {mark[1] for cell in cells if (mark := _ENDS.search(cell)) and _bare(plain(cell)) in own}
        found = [self._notes.get((row.headings, mark), []) for mark in sorted(marks)]
        is_lost = not all(found) and any(headings == row.headings for headings, _ in self._notes)
        return None if is_lost else [note for notes in found for note in notes]


def _bare(text: str) -> str:
    return text.rstrip("*†‡ ")
