"""Contract terms and legal guidance, as someone states them in YAML or JSON."""

import re
from typing import Any

from pydantic import ValidationError

from adapters.files.outline import Node, field_name, read_outline
from application.readers.ports import FileContents, FileKind, ReadOptions, TermsFile, UnreadableFile
from application.readers.rows import GuidanceRow
from domain.amounts.digits import AmbiguousNumber, BadNumber, typed_number
from domain.refusals import InvalidInput
from domain.sla.terms import Terms

_SECTION = re.compile(
    r"""\b(targets|credits|exclusions|calendars|uptime|caps|ladder)["']? *+:[ \t]*+([\[{#&]|$)""", re.I | re.M
)
_TERMS_DETAILS = frozenset(
    {"metric", "within", "percent", "percent_per_breach", "authorized_channels", "annual_value", "timezone"}
)
_FROM_LEGAL = re.compile(r"""(from|author|by)["']? *+:.{0,80}(legal|counsel|法务)|guidance["']?:""", re.I)
_GUIDANCE_SPELLINGS = {
    "from": "author",
    "by": "author",
    "date": "occurred_at",
    "time": "occurred_at",
    "ticket": "tickets",
}
_DATES = frozenset({"starts", "ends", "holidays", "workdays"})
# Users choose the keys of these, so their letter case is kept.
_BY_NAME = frozenset({"calendars", "priorities"})
_KEYWORDS = frozenset({"metric", "period", "excluded_time"})

_KEY = re.compile(r"""(?:^[ \t-]{0,40}+|[{,]\s{0,80}+)["']?([A-Za-z][A-Za-z_ -]{0,30}+)["']?[ \t]*+:""", re.M)
_YAML_LINE = re.compile(r"""[\s#{}\[\]"'-]|[\w -]{1,30}:""")


def read_stated(text: str, options: ReadOptions) -> FileContents | None:
    kind = _kind(text)
    if kind is None:
        return None
    media_type = "application/json" if text.lstrip().startswith(("{", "[")) else "application/yaml"
    reader = f"{kind}/1"
    try:
        documents = read_outline(text)
        if kind is FileKind.TERMS:
            return FileContents(kind, media_type, reader, terms=_terms_file(documents, options))
        entries = [entry for document in documents for entry in _unwrapped(document).items()]
        return FileContents(kind, media_type, reader, guidance=tuple(_guidance(e, options) for e in entries))
    except UnreadableFile as error:
        return FileContents(kind, media_type, reader, unread=str(error), malformed=True)


def _kind(text: str) -> FileKind | None:
    """Judged without parsing, so that a file with a slip in it is reported and not taken for prose."""
    head = text[:65536]
    lines = [line for line in head.split("\n") if line.strip()]
    if sum(1 for line in lines if _YAML_LINE.match(line)) < 0.6 * len(lines):
        return None
    keys = {field_name(key) for key in _KEY.findall(head)}
    if _are_terms(head, keys):
        return FileKind.TERMS
    foreign = keys - {*GuidanceRow.model_fields, *_GUIDANCE_SPELLINGS, "guidance", "legal_guidance"}
    if "exclusion_applies" in keys or ("fault_confirmed" in keys and len(foreign) < 2):
        return FileKind.GUIDANCE
    if "summary" in keys and not foreign and ("exclusion" in keys or _FROM_LEGAL.search(head)):
        return FileKind.GUIDANCE
    return None


def _are_terms(head: str, keys: set[str]) -> bool:
    if head.lstrip().startswith("["):
        return False
    if _SECTION.search(head):
        return bool(keys & _TERMS_DETAILS) or {"starts", "ends"} <= keys or keys == {"targets"}
    return {"annual_value", "starts"} <= keys <= {*Terms.model_fields, "account", "amount", "unit"}


def _unwrapped(node: Node) -> Node:
    """Looks through a lone heading such as `terms:`."""
    fields = node.fields() if isinstance(node.value, dict) else {}
    if len(fields) == 1 and re.search("terms|contract|sla|guidance", next(iter(fields))):
        return next(iter(fields.values()))
    return node


def _terms_file(documents: list[Node], options: ReadOptions) -> TermsFile:
    if not documents:
        raise UnreadableFile("line 1: the file states no terms")
    if len(documents) > 1:
        raise documents[1].refuse("a second set of terms starts here; give each version a file of its own")
    root = _unwrapped(documents[0])
    fields = root.fields()
    account = fields.pop("account", None)
    if account and not isinstance(account.value, str):
        raise account.refuse("account: expected the account's name")
    try:
        terms = Terms.model_validate({name: _value(name, node, options) for name, node in fields.items()})
        terms.check()
    except ValidationError as error:
        raise root.explain(error) from None
    except UnreadableFile:
        raise
    except InvalidInput as error:
        raise root.at(tuple((error.field or "").split("."))).refuse(str(error)) from None
    return TermsFile(terms, account.plain() if account else None)


def _value(name: str, node: Node, options: ReadOptions) -> Any:
    if isinstance(node.value, list):
        return [_value(name, item, options) for item in node.value]
    if isinstance(node.value, dict):
        if name in _BY_NAME:
            return {key: _value("", item, options) for key, item in node.value.items()}
        return {key: _value(key, item, options) for key, item in node.fields().items()}
    if node.value is None:
        return None
    if name in _DATES:
        return node.moment(name, options.date_order)
    if name in _KEYWORDS:
        return field_name(node.value)
    if name == "amount" or "percent" in name:
        return _number(name, node, node.value.removesuffix("%").strip() if "percent" in name else node.value)
    return node.value


def _number(name: str, node: Node, text: str) -> str:
    """Accepts separators that can mean only one thing, as in 48,000.50 and 0,5."""
    try:
        return str(typed_number(text.replace("_", ""), None if name == "amount" and "," not in text else "."))
    except AmbiguousNumber:
        raise node.refuse(
            f"amount: the point in {text} may mark thousands; write {text.replace('.', '')} or {text}0"
        ) from None
    except BadNumber:
        return text


def _guidance(entry: Node, options: ReadOptions) -> GuidanceRow:
    values: dict[str, Any] = {}
    for written, node in entry.fields().items():
        name = _GUIDANCE_SPELLINGS.get(written, written)
        if name in values:
            raise node.refuse(f"{written} repeats {name}")
        if name == "occurred_at":
            values[name] = node.moment(written, options.date_order)
        elif name in {"tickets", "answers"} and isinstance(node.value, str):
            values[name] = [id.strip() for id in re.split("[,;，、]", node.value) if id.strip()]
        else:
            values[name] = node.plain()
    try:
        return GuidanceRow.model_validate(values)
    except ValidationError as error:
        raise entry.explain(error) from None
