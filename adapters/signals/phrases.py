"""Loads the vocabulary: named concepts, each a list of English and Chinese patterns.

A line under `[name]` is a regular expression over a sentence's plain form, with four shorthands:
`<name>` is another concept, `stem*` any ending, `~` a few words of one clause, and `~~` a longer gap.
"""

import re
from functools import cache
from pathlib import Path

HAN = re.compile("[\u4e00-\u9fff]")
_REFERENCE = re.compile(r"<([a-z_.]+)>")
_NEVER = "(?!)"


@cache
def concepts() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted((Path(__file__).parent / "vocabulary").glob("*.txt")):
        lines: list[str] = []
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line[1:-1].replace(".", "_").isidentifier() and line.isascii():
                lines = found.setdefault(line[1:-1], [])
            elif line and not line.startswith("#"):
                lines.append(line)
    return found


@cache
def family(name: str) -> tuple[str, ...]:
    """The members of a fixed vocabulary, in order: `weibo` for `[platform.weibo]`."""
    return tuple(key.removeprefix(f"{name}.") for key in concepts() if key.startswith(f"{name}."))


@cache
def phrases(concept: str, chinese: bool) -> re.Pattern[str]:
    """Compiled on first use. Chinese sentences borrow English words, so they get both languages."""
    english = rf"(?<![a-z0-9])(?:{_source(concept, False)})(?![a-z0-9])"
    return re.compile(f"{_source(concept, True)}|{english}" if chinese else english)


@cache
def _source(concept: str, chinese: bool) -> str:
    if members := family(concept):
        return "|".join(_source(f"{concept}.{member}", chinese) for member in members)
    lines = [line for line in concepts()[concept] if _is_in(line, chinese)]
    source = re.sub(r"(?<=[a-z)])\*", "[a-z]*", "|".join(lines))
    if chinese:
        source = source.replace("~~", ".{0,24}?").replace("~", "[^,]{0,8}?")
    else:
        source = source.replace("~~ ", "(?:[^ ]+ ){0,12}?").replace("~ ", "(?:[^ ,]+ ){0,4}?")
    return _REFERENCE.sub(lambda name: f"(?:{_source(name[1], chinese)})", source) or _NEVER


def _is_in(line: str, chinese: bool) -> bool:
    """A line that only names other concepts serves both languages."""
    return bool(HAN.search(line)) == chinese or not _REFERENCE.sub("", line).strip("|")
