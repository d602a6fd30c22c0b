"""The tables of a PDF that has no lines between their columns, and the rows that a page's end has cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from adapters.files.layout import MAX_SPAN
from adapters.files.pdf_blocks import Block, joined

Column = tuple[float, float]

_TALLEST = 16
"""Of a row, in the height of a letter."""
_MAX_GAP = 50
"""Between two rows, in points."""
_NO_BEGINNING = re.compile(r"[a-z]|\([a-z]{4}|[^A-Z⺀-鿿]*%|\d+ [a-z]")


@dataclass(eq=False)
class Band:
    """Blocks that stand side by side, or a block by itself."""

    page: int
    blocks: list[Block]
    rows: list[list[str]] = field(default_factory=list)
    """Its cells, if it is in a table."""
    table: object = None
    """The same for the bands of one table."""

    @property
    def top(self) -> float:
        return min(each.top for each in self.blocks)

    @property
    def text(self) -> str:
        return " ".join(each.text for each in self.blocks)


def bands_of(page: int, blocks: Sequence[Block]) -> list[Band]:
    bands: list[Band] = []
    for block in blocks:
        cells = bands[-1].blocks if bands and not bands[-1].table else []
        if rows := block.lines[0].rows:
            bands.append(Band(page, [block], list(rows), object()))
        elif 0 < len(cells) < MAX_SPAN and _is_beside(cells, block):
            if not cells[1:]:
                _take_earlier_paragraphs(bands, block)
            bands[-1].blocks.append(block)
        elif cells[1:] and cells[-2].right <= block.left < cells[-1].right and _is_next(cells[-1], block):
            cells[-1].add(block.lines)
        else:
            bands.append(Band(page, [block]))
    return bands


def _is_beside(cells: list[Block], block: Block) -> bool:
    """A block that begins far above its neighbour begins the page's next column."""
    rise = (min(each.top for each in cells) - block.top) / block.lines[0].size
    return (
        block.left >= cells[-1].right and block.top < max(each.bottom for each in cells) and rise < _TALLEST
    )


def _is_next(above: Block, block: Block) -> bool:
    return 0 < block.top - above.lines[-1].top < 2.7 * block.lines[0].size


def _take_earlier_paragraphs(bands: list[Band], second: Block) -> None:
    """A row's first cell is known for one only when the second is seen."""
    start = len(bands) - 1
    while start and not (bands[start - 1].table or bands[start - 1].blocks[1:]):
        above = bands[start - 1].blocks[0]
        if above.bottom < second.top or above.right > second.left:
            break
        start -= 1
    for band in bands[start + 1 :]:
        bands[start].blocks[0].add(band.blocks[0].lines)
    del bands[start + 1 :]


def find_tables(bands: Sequence[Band]) -> None:
    """Gives cells to the bands whose blocks stand in the same columns as their neighbours'."""
    runs: list[tuple[list[Band], list[Column]]] = [([], [])]
    for band in bands:
        run, columns = runs[-1]
        own = [(each.left, each.right) for each in band.blocks]
        is_a_row = own[1:] and not (len(own) == 2 and band.blocks[0].text.endswith(":"))
        is_a_row = is_a_row and min(len(each.lines) for each in band.blocks) < _TALLEST
        is_near = (
            not run
            or run[-1].page < band.page
            or band.top - max(one.bottom for one in run[-1].blocks) < _MAX_GAP
        )
        if is_near and (is_a_row or _may_be_cut(run, band)) and (wider := _widened(columns, own)):
            run.append(band)
            runs[-1] = run, wider
        else:
            runs.append(([band], own) if is_a_row else ([], []))
    for run, columns in runs:
        for band in run if run[1:] else ():
            band.rows, band.table = [_cells(band, columns)], run
    # Headings may be shaded instead of ruled, and a page's end may leave a row without its last line.
    for band, beside in (*pairwise(bands), *pairwise(bands[::-1])):
        if not band.table and beside.rows and len(band.blocks) == len(beside.rows[0]):
            band.rows, band.table = [[each.text for each in band.blocks]], beside.table
    _mend_cut_rows(bands)


def _may_be_cut(run: list[Band], band: Band) -> bool:
    """Whether a lone block may be the end of a cell, at the top of a page or under repeated headings."""
    if band.table or all(each.page == band.page for each in run[-2:]):
        return False
    is_inside = run[-1].text == run[0].text or band.blocks[0].left > run[-1].blocks[0].right
    return bool(is_inside or _NO_BEGINNING.match(band.text))


def _widened(columns: list[Column], own: list[Column]) -> list[Column] | None:
    """None if a row does not fit them."""
    if len(own) == len(columns):
        paired = [(min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(columns, own, strict=True)]
        if all(one[1] <= other[0] for one, other in pairwise(paired)):
            return paired
    merged: list[Column] = []
    for left, right in sorted([*columns, *own]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    # Some cells of either may be empty.
    return merged if columns and len(merged) == max(len(columns), len(own)) else None


def _cells(band: Band, columns: list[Column]) -> list[str]:
    return [" ".join(one.text for one in band.blocks if left <= one.left < right) for left, right in columns]


def _mend_cut_rows(bands: Sequence[Band]) -> None:
    """A row belongs to the page, or the page's column, where it begins."""
    tables = [list(group) for _, group in groupby(bands, lambda band: (band.page, id(band.table)))]
    for before, after in pairwise(tables):
        earlier = [row for band in before for row in band.rows]
        rows = [row for band in after[:2] for row in band.rows]
        row = next((each for each in rows[:2] if [each] != earlier[:1]), [])
        if earlier and len(row) == len(earlier[-1]) and not all(row) and _is_the_rest(earlier[-1], row):
            earlier[-1][:] = map(joined, zip(earlier[-1], row, strict=True))
            row.clear()


def _is_the_rest(above: list[str], row: list[str]) -> bool:
    """As opposed to a row with empty cells, or one that heads the rows below it."""
    is_sparse = sum(map(bool, row)) * 2 <= len(row)
    is_begun = row[0] and not (_NO_BEGINNING.match(row[0]) or above[0].endswith(("-", "–", ",", "/")))
    return any(each[:1].islower() for each in row) or (is_sparse and not is_begun)
