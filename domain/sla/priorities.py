"""The spellings of one numbered priority."""

import re

from domain.names import words

_LEVEL = re.compile(r"\b(p|prio|priority|s|sev|severity) ?(\d)\b(?! \d)", re.ASCII)


def numbered_level(name: str) -> str | None:
    """`P1`, `Priority 1` and `P1 - Critical` are one level. Severity is a scale of its own."""
    levels = {scale[0] + number for scale, number in _LEVEL.findall(" ".join(words(name)))}
    return levels.pop() if len(levels) == 1 else None
