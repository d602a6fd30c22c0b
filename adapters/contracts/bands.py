"""The bounds of a band, such as "below 99.9% but at least 99%"."""

import re
from decimal import Decimal
from itertools import pairwise

from adapters.contracts.vocabulary import words

Bounds = dict[str, Decimal]
"""By a tier's names for its sides. `to` is a range's upper end, which may or may not belong to it."""

_EDGE = words(r"(?<![\d.])(\d{1,3}(?:[.,]\d{1,4})?)(?![.,]?\d) ?(%|per ?cent|min\w*|hours?|hrs?|分钟|小时)?")
_LESS = r"less|lower|below|under|fewer|beneath|short of|at most|up to|[<≤≦]|[低小少]于|不足|未达到?|以下"
_MORE = r"greater|more|higher|above|over|exceed\w*|better|in excess|at least|down to|[>≥≧]|[高大]于|超过|以上"
_INCLUDES = r"equal|[=≤≥≦≧+]|等于|\bat (?:least|most|or)|(?:up|down) to|含|及|以上"
COMPARES = words(
    rf"(?:{_LESS}|{_MORE}|equals?|等于|=)(?:[ ,(=或]|tha[nt]|or|to|equal|and|including|of|等于)*$"
)
FOLLOWS = words(
    rf"\)? ?(?:(?:uptime |availability )?(?:or|and) (?:{_LESS}|{_MORE})\b(?! than| ?\d)"
    r"|(?:\(含\)|及)?以[上下]|\+| ?[<>≤≥]=?(?= ?[^\d =]))"
)


def bounds_of(text: str) -> Bounds | None:
    """Each figure's side comes from the words that touch it, in any order. Times are given in minutes."""
    edges = list(_EDGE.finditer(text := re.sub(r"(?<=[\d%]) up to (?=\d)", " to ", text.lower())))
    minutes = [60 if re.match("h|小时", edge[2] or edges[-1][2] or "") else 1 for edge in edges]
    values = [Decimal(edge[1].replace(",", ".")) * each for edge, each in zip(edges, minutes, strict=True)]
    bounds: Bounds = {}
    start, top = 0, "at_most" if "inclusive" in text else "to"
    for edge, value in zip(edges, values, strict=True):
        before, follows = text[start : edge.start()], FOLLOWS.match(text, edge.end())
        start = follows.end() if follows else edge.end()
        if follows or COMPARES.search(before):
            side = _side(follows[0] if follows else before, follows=bool(follows))
        else:
            side = ("at_least" if value == min(values) else top) if len(edges) == 2 else None
        if side is None:
            return None
        bounds[side] = value
    return bounds if 0 < len(bounds) == len(edges) <= 2 else None


def is_unbroken(bands: list[Bounds]) -> bool:
    """A gap between two bands, beyond their rounding, is a band that was lost. An overlap is two scales."""
    spans = sorted((one.get("at_least", one.get("above", 0)), max(one.values())) for one in bands if one)
    tops = {top for _, top in spans}
    if any(floor < each < top for floor, top in spans if floor for each in tops):
        return False
    return all(floor - top <= (Decimal("0.1") if top % 1 else 1) for (_, top), (floor, _) in pairwise(spans))


def _side(text: str, *, follows: bool) -> str | None:
    if "not including" in text:
        return "below" if "up to" in text else None
    said = re.split(r"\bbut\b|[但且,]", text)[-1][-40:]
    is_upper = bool(re.search(_LESS, said))
    if is_upper == bool(re.search(rf"{_MORE}|\+", said)):
        return None
    included = bool(re.search(_INCLUDES, said) or (follows and re.search("or|and", said)))
    if follows and re.search("[<>≤≥]", said):
        is_upper = not is_upper  # "99% <= uptime" says of the figure what the others say of uptime.
    if re.search(r"\bnot?\b|不[低高小大少超]", said):
        is_upper, included = not is_upper, not included
    return [["above", "at_least"], ["below", "at_most"]][is_upper][included]
