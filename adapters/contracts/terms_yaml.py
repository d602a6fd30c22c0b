"""Writes a terms file in which every term stands under its quotation."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

LISTS = ("targets", "credits", "caps", "exclusions")
_PREAMBLE = "# Proposed from the contract's text, and not confirmed. Check each term against its quotation."


@dataclass(frozen=True)
class Entry:
    """A key of a terms file, or one item of a list there."""

    key: str
    value: Any
    sources: Sequence[tuple[int, str]]
    """Pages and quotations."""
    obstacle: str | None = None
    """Why it cannot stand as a term."""
    remark: str | None = None

    def add_to(self, terms: dict[str, Any]) -> None:
        if self.key in LISTS:
            terms.setdefault(self.key, []).append(self.value)
        else:
            terms[self.key] = self.value


def write_terms(entries: Sequence[Entry]) -> str:
    lines = [_PREAMBLE]
    previous = None
    for entry in (entry for entry in entries if entry.obstacle is None):
        listed = entry.key in LISTS
        if not (previous and previous.key == entry.key):
            lines += ["", f"{entry.key}:"] if listed else [""]
        body = [] if listed and previous and previous.sources == entry.sources else list(_citations(entry))
        lines += [("  " if listed else "") + line for line in (*body, *_as_lines(entry))]
        previous = entry
    if left_out := [entry for entry in entries if entry.obstacle]:
        lines += ["", "# Read, but not part of the terms above:"]
    for entry in left_out:
        lines += ["#", *_comment(f"{entry.key}: {entry.obstacle}"), *_citations(entry)]
        if entry.value is not None:
            lines += [f"#   {line}" for line in _as_lines(entry)]
    return "\n".join(lines) + "\n"


def _as_lines(entry: Entry) -> list[str]:
    value = [entry.value] if entry.key in LISTS else {entry.key: entry.value}
    flow = None if isinstance(entry.value, dict) else False
    text = yaml.safe_dump(value, allow_unicode=True, sort_keys=False, default_flow_style=flow, width=10_000)
    return text.splitlines()


def _citations(entry: Entry) -> Iterator[str]:
    for page, quote in dict.fromkeys(entry.sources):
        yield from _comment(f'Page {page}: "{quote}"')
    if entry.remark:
        yield from _comment(entry.remark)


def _comment(text: str) -> list[str]:
    # A line break of any kind would end the comment, and let the contract's text become a term.
    printable = "".join(character if character.isprintable() else " " for character in text)
    lines = textwrap.wrap(" ".join(printable.split()), 104, break_on_hyphens=False)
    return [f"# {line}" for line in lines]
