"""A PDF's words, gathered into lines and into blocks: the paragraphs of its text and of its cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_high
from typing import Self

MARKER = re.compile(r"[^\w\s<>≤≥$€£¥%-]|[-o]|\(?(?:\d{1,2}|[A-Za-z]|[ivx]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?")
"""A bullet or a clause's number, which a tab parts from its text."""

_BULLETS = frozenset("•▪◦●■\uf0a7\uf0b7")
_GAP = 0.7
"""In the height of a letter: wider than any space between words, but for those of a justified line."""
_USUAL_PITCH = 1.2


@dataclass(frozen=True)
class Piece:
    """A word, a line or a ruled table, and its box."""

    left: float
    top: float
    right: float
    bottom: float
    text: str = ""
    size: float = 1
    bold: bool = False
    rows: Sequence[list[str]] = ()

    def is_beside(self, other: Self) -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.size, other.size) / 3

    def is_under(self, other: Self) -> bool:
        return self.top > other.top + other.size / 2 and self.left < other.right and other.left < self.right


class Block:
    def __init__(self, first: Piece) -> None:
        self.lines, self.left, self.right = [first], first.left, first.right

    def add(self, lines: Sequence[Piece]) -> None:
        for each in lines:
            self.lines.append(each)
            self.left, self.right = min(self.left, each.left), max(self.right, each.right)

    @property
    def top(self) -> float:
        return self.lines[0].top

    @property
    def bottom(self) -> float:
        return self.lines[-1].bottom

    @property
    def text(self) -> str:
        return joined([each.text for each in self.lines])


def joined(lines: Sequence[str]) -> str:
    """A line that ends in a hyphen was broken inside a word."""
    return re.sub(r"(?<=\w-)\n", "", "\n".join(lines)).replace("\n", " ")


def lines_of(words: Sequence[Piece]) -> Iterator[Piece]:
    """Each ends at a gap that may part two cells."""
    runs: list[list[Piece]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if last and not (word.rows or last.rows) and word.is_beside(last) and word.left > last.left:
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        gaps = [other.left - one.right for one, other in pairwise(run)]
        # A justified line has the same gap between all its words.
        is_stretched = len(gaps) > 3 and max(gaps) < min(min(gaps) * 1.2, run[0].size * 2)
        line = run[0]
        for gap, word in zip(gaps, run[1:], strict=True):
            is_marker = MARKER.fullmatch(line.text) and (
                line is run[0] or (line.text in _BULLETS and gap < 3 * word.size)
            )
            if gap > _GAP * word.size and not (is_stretched or is_marker):
                yield line
                line = word
            else:
                text = line.text + " " * (gap > word.size / 10) + word.text
                size, bold = (word.size, word.bold) if is_marker else (line.size, line.bold and word.bold)
                line = replace(line, right=word.right, text=text, size=size, bold=bold)
        yield line


def pitch_of(lines: Sequence[Piece]) -> float:
    """From one line of a paragraph to the next. It is measured where a sentence surely goes on."""
    stacked = [(one, other) for one, other in pairwise(lines) if other.is_under(one) and not one.rows]
    wrapped = [(one, other) for one, other in stacked if other.text[:1].islower() or _is_cut_short(one)]
    # The lines of cells may be closer than those of prose, which are the longer.
    longest = max((one.right - one.left for one, _ in wrapped), default=0)
    prose = ((one, other) for one, other in wrapped if one.right - one.left > longest * 0.85)
    return median_high([(other.top - one.top) / one.size for one, other in prose] or [_USUAL_PITCH])


def _is_cut_short(line: Piece) -> bool:
    return line.right - line.left > 25 * line.size and not line.bold and line.text[-1] not in '.:;!?)"”。：；'


def blocks_of(lines: Sequence[Piece], pitch: float) -> list[Block]:
    blocks: list[Block] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if blocks and _goes_on(blocks[-1], line, following, pitch):
            blocks[-1].add([line])
        else:
            blocks.append(Block(line))
    return blocks


def _goes_on(block: Block, line: Piece, following: Piece | None, pitch: float) -> bool:
    last = block.lines[-1]
    is_close = line.is_under(last) and line.top - last.top < pitch * 1.2 * last.size
    is_alike = abs(line.size - last.size) < 1.5 and (line.bold or not last.bold or line.text[:1].islower())
    if line.rows or last.rows or not (is_close and is_alike):
        return False
    # Prose close under a table begins left of its last cell. Prose close above it reaches over its cells.
    wider = last.left - line.left, line.right - last.right
    is_aligned = wider[0] < 5 * line.size or min(abs(wider[1]), abs(wider[0] - wider[1])) < line.size / 2
    is_a_cell = following and line.right <= following.left < last.right and following.top < line.bottom
    return is_aligned and not is_a_cell
