"""The policy as a commented YAML file, which an admin edits and loads again."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import pairwise
from textwrap import dedent, indent, wrap
from typing import Any
from uuid import UUID

import yaml
from pydantic import BaseModel

from adapters.charsets import decode_text
from adapters.files.outline import MAX_CHARACTERS, Node, read_outline
from application.readers.ports import UnreadableFile
from domain.policy.rules import Rules

MAX_POLICY_BYTES = 4 * MAX_CHARACTERS

_WIDTH = 100


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _number(dumper: yaml.SafeDumper, number: Decimal) -> yaml.ScalarNode:
    text = format(number, "f")
    return dumper.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", text)


_Dumper.add_representer(Decimal, _number)
_Dumper.add_multi_representer(str, lambda dumper, text: dumper.represent_str(str(text)))


def policy_yaml(rules: Rules, version: int, members: Mapping[UUID, str]) -> str:
    """A desk's members are written by name."""
    heading = f"version {version}" if version else "the defaults"
    lines = [
        f"# Caseledger policy: {heading}. Edit it, then run `caseledger policy load FILE`.",
        "# Loading changes only the settings that the file names. To remove an entry, set it to null.",
        "# With --replace, a setting that is left out returns to its default.",
        *_section(rules, members, ""),
    ]
    return "\n".join(lines) + "\n"


def read_policy_file(content: bytes) -> Node:
    """YAML or JSON. Every value stays text until the policy's own types read it."""
    text = decode_text(content[: MAX_POLICY_BYTES + 4])
    if len(text) > MAX_CHARACTERS:
        raise UnreadableFile(f"a policy is limited to {MAX_CHARACTERS // 1024} KB")
    documents = read_outline(text)
    if not documents:
        raise UnreadableFile("the file states no policy; to return to the defaults, load {} with --replace")
    if len(documents) > 1:
        raise documents[1].refuse("a second policy starts here")
    if not isinstance(documents[0].value, dict):
        raise documents[0].refuse("expected `name: value` lines; start from `caseledger policy export`")
    return documents[0]


def _section(model: BaseModel, members: Mapping[UUID, str], margin: str) -> Iterator[str]:
    comments = comments_of(type(model))
    for name, value in model:
        if not margin:
            yield ""
        prefix = f"{margin}# "
        yield from wrap(comments.get(name, ""), _WIDTH, initial_indent=prefix, subsequent_indent=prefix)
        if isinstance(value, BaseModel):
            yield f"{margin}{name}:"
            yield from _section(value, members, margin + "  ")
        else:
            plain = {name: _plain(value, members)}
            text = yaml.dump(plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
            yield indent(text.rstrip("\n"), margin)


def _plain(value: Any, members: Mapping[UUID, str]) -> Any:
    if isinstance(value, BaseModel | dict):
        return {key: _plain(item, members) for key, item in dict(value).items()}
    if isinstance(value, tuple | list | frozenset):
        return [_plain(item, members) for item in value]
    return members.get(value, str(value)) if isinstance(value, UUID) else value


def comments_of(model: type[BaseModel]) -> dict[str, str]:
    """Each setting is explained once, where it is declared: by a description, or the docstring under it."""
    comments = {name: field.description for name, field in model.model_fields.items() if field.description}
    [declaration] = ast.parse(dedent(inspect.getsource(model))).body
    for setting, below in pairwise(ast.iter_child_nodes(declaration)):
        match setting, below:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                comments[name] = " ".join(text.split())
    return comments
