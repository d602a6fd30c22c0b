"""YAML or JSON that a person wrote, read as text values that remember their lines.

YAML's own typing is not used: it reads 08:00 as 480, clause 5.10 as 5.1 and the country NO as false.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml
from pydantic import ValidationError

from adapters.files.layout import composed
from adapters.tables.dates import DateOrder, written_moment
from application.readers.ports import UnreadableFile

MAX_CHARACTERS = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000
"""Counted with every alias written out."""

Path = tuple[str | int, ...]


def field_name(key: str) -> str:
    """`Annual Value`, `annual-value` and `annualValue` are `annual_value`."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key.strip())).lower()


@dataclass
class Node:
    line: int
    value: "str | list[Node] | dict[str, Node] | None"
    size: int = 1
    depth: int = 1

    def refuse(self, cause: str) -> UnreadableFile:
        return UnreadableFile(f"line {self.line}: {cause}")

    def fields(self) -> "dict[str, Node]":
        """A mapping's entries by field name, without the empty ones."""
        if not isinstance(self.value, dict):
            raise self.refuse("expected `name: value` lines here")
        named: dict[str, Node] = {}
        for key, node in self.value.items():
            if named.setdefault(field_name(key), node) is not node:
                raise node.refuse(f"{key} is given twice")
        return {name: node for name, node in named.items() if node.value is not None}

    def items(self) -> "list[Node]":
        """A list's entries. A single value is a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def moment(self, name: str, order: DateOrder | None) -> Any:
        try:
            return written_moment(str(self.plain()), order)
        except ValueError as error:
            raise self.refuse(f"{name}: {str(self.plain())[:60]!r} {error}") from None

    def explain(self, error: ValidationError) -> UnreadableFile:
        """Names the line of each bad field."""
        causes = []
        for problem in error.errors(include_url=False)[:10]:
            path = ".".join(str(step) for step in problem["loc"])
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = "is not a known field"
            causes.append(f"line {self.at(problem['loc']).line}: {f'{path}: ' if path else ''}{message}")
        return UnreadableFile("; ".join(causes))

    def at(self, path: Path) -> "Node":
        """The node at `path`, or the nearest one above it."""
        children: dict[str, Node] = {}
        if isinstance(self.value, dict):
            children = {field_name(key): node for key, node in self.value.items()}
        elif isinstance(self.value, list):
            children = {str(index): node for index, node in enumerate(self.value)}
        child = children.get(field_name(str(path[0]))) if path else None
        return child.at(path[1:]) if child else self


def read_outline(text: str) -> list[Node]:
    """The file's documents, less the empty ones."""
    if len(text) > MAX_CHARACTERS:
        raise UnreadableFile(f"terms and guidance are limited to {MAX_CHARACTERS // 1024} KB a file")
    text = composed(text).replace("\xa0", " ")
    # YAML forbids tabs in indentation; editors and JSON writers put them there.
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(4), text).replace(":\t", ": ")
    try:
        builder = _Builder(yaml.parse(text, yaml.SafeLoader))
        nodes = [builder.node(event, 1) for event in builder.events if isinstance(event, yaml.NodeEvent)]
    except yaml.MarkedYAMLError as error:
        raise UnreadableFile(_syntax_error(error)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UnreadableFile(f"line {line}: holds a control character; remove it") from None
    return [node for node in nodes if node.value is not None]


def _syntax_error(error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    cause = f"line {line}: not valid YAML or JSON: {error.problem}"
    if "mapping values" in (error.problem or ""):
        return f"{cause}; check the indentation, and put text that has a colon in quotes"
    return (
        f"{cause} ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else cause
    )


@dataclass
class _Builder:
    events: Iterator[Any]
    anchors: dict[str, Node] = field(default_factory=dict)
    values: int = 0

    def node(self, event: Any, depth: int) -> Node:
        node = Node(event.start_mark.line + 1, None)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise node.refuse(f"*{event.anchor} names no earlier anchor")
            named = self.anchors[event.anchor]
            node.value, node.size, node.depth = named.value, named.size, named.depth
        self.values += node.size
        if self.values > MAX_VALUES:
            raise node.refuse(f"the file holds over {MAX_VALUES:,} values, with its aliases written out")
        if depth + node.depth - 1 > MAX_DEPTH:
            raise node.refuse(f"nested over {MAX_DEPTH} levels deep")
        if isinstance(event, yaml.ScalarEvent):
            node.value = _scalar(event)
        elif isinstance(event, yaml.CollectionStartEvent):
            children = []
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                children.append(self.node(inner, depth + 1))
            node.value = children if isinstance(event, yaml.SequenceStartEvent) else _mapping(children)
            node.size += sum(child.size for child in children)
            node.depth += max((child.depth for child in children), default=0)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node


def _scalar(event: yaml.ScalarEvent) -> str | None:
    if not event.style and event.value.lower() in ("", "~", "null"):
        return None
    # JSON writes an emoji as two escapes.
    return event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip() or None


def _mapping(children: list[Node]) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    own: dict[str, Node] = {}
    for key, node in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise key.refuse("a field's name must be plain text")
        if key.value == "<<":
            for source in node.items():
                if not isinstance(source.value, dict):
                    raise key.refuse("<< merges mappings only")
                merged = source.value | merged
        elif key.value in own:
            raise key.refuse(f"{key.value} is given twice")
        else:
            node.line = key.line
            own[key.value] = node
    return merged | own
