"""CRM records. Renewal date, satisfaction and manager may have columns, or sit in the notes."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from adapters.tables.dates import UndecidedOrder, means_never
from adapters.tables.grid import BadCell, BadRow, label_of, quoted, text_of
from adapters.tables.headings import key_of
from adapters.tables.numbers import read_amount, split_number
from adapters.tables.records import Record, reading
from adapters.tables.vocabulary import COMPANY_HEADINGS
from application.readers.rows import AccountRow
from domain.accounts.account import AccountKind
from domain.accounts.identifiers import phone_key
from domain.accounts.mail_domains import domain_in, is_free_mail
from domain.accounts.sameness import Customer
from domain.names import has_legal_form, name_key, person_key, probably_same, words

_SATISFACTION = {
    key_of(word): level
    for level, spellings in {
        "high": """high, very high, good, very good, excellent, satisfied, very satisfied, happy, green, 高,
            较高, 很高, 满意, 非常满意, 滿意, alta, alto, muy alta, satisfecho""",
        "medium": """medium, med, moderate, average, neutral, fair, ok, mixed, yellow, amber, 中, 中等, 一般,
            medium-high, medium-low, media, medio, regular""",
        "low": """low, very low, poor, bad, dissatisfied, very dissatisfied, unsatisfied, not satisfied,
            unhappy, red, 低, 较低, 很低, 差, 不满意, 不滿意, baja, bajo, muy baja, insatisfecho""",
    }.items()
    for word in spellings.split(",")
}
_NOTE_LABELS = {
    "renewal_date": r"renewal(?: date| due(?: date)?)?|renews|"
    r"contract (?:end(?:s| date)?|expir(?:es|y|ation)(?: date)?)|续[约费](?:日期|时间|日)?|"
    r"續約(?:日期)?|(?:合同)?到期(?:日期|时间|日)?|(?:fecha de )?renovaci[oó]n",
    "satisfaction": r"(?:satisfaction|csat)(?: level| score| rating)?|[满滿]意度|satisfacci[oó]n",
    "manager": r"account (?:manager|owner|executive)|(?:managed|owned) by|"
    r"(?:manager|owner|csm|k?am)(?= ?[:：=])|客[户戶][经經]理|负责人|"
    r"(?:gerente|gestora?|ejecutiv[oa]) de cuenta|responsable",
    "annual_value": r"annual (?:contract(?: value)?|value|fee)|(?:arr|acv)\b|"
    r"年度?合同(?:金?额)?|contrato anual",
    "nps": "nps",
}
_IN_NOTE = {
    field: re.compile(
        rf"(?<![a-z])(?:{label}) ?(?P<mark>[:：=–-]|is |on |为|是)? *(?P<value>[^|｜;；。，\n]{{1,80}})",
        re.IGNORECASE,
    )
    for field, label in _NOTE_LABELS.items()
}
ADDRESS = re.compile(r"[^\s<>,;:\"]{1,64}@[\w.-]{1,255}")
_KIND_WORDS: dict[AccountKind, str] = {
    "person": "person, individual, consumer, private, personal, b2c, 个人, 個人, persona, particular",
    "organisation": """organisation, organization, org, company, business, corporate, enterprise, b2b, 企业,
        企業, 公司, empresa""",
}
_KINDS: dict[str, AccountKind] = {
    key_of(word): kind for kind, spellings in _KIND_WORDS.items() for word in spellings.split(",")
}
_COMPANY_HEADINGS = frozenset(key_of(heading) for heading in COMPANY_HEADINGS) - {
    key_of(heading) for heading in ("account", "account name", "cuenta", "nombre de la cuenta")
}


def read_account(record: Record) -> AccountRow:
    name, person = record.label("name"), _other_name(record) or _joined_name(record)
    email = (ADDRESS.findall(record.label("email") or "") or [None])[0]
    # A private customer has a name and no company.
    is_private = not name
    if not (name := name or record.text("name") or person):
        raise record.missing("name", "account's name")
    aliases = [alias for cell in record.every("aliases") for alias in _listed(cell)]
    if person and not is_private and _names_the_company(record, person, name, email):
        name, aliases, person = person, [*aliases, name], None
    sites = (domain_in(site) for cell in record.every("website") for site in _listed(cell))
    domains = tuple(dict.fromkeys(site for site in sites if site and not is_free_mail(site)))
    kind = _kind(record)
    phones = list({phone_key(phone): phone for phone in _phones(record)[::-1]}.values())[::-1]
    if person is None and not _is_under_company(record):
        lone = Customer(
            name, stated_kind=kind, addresses=[email] if email else [], phones=phones, domains=domains
        )
        person = lone.own_contact_name
    note = record.text("note")
    value, unit = _annual_value(record, note)
    first = {
        "name": person,
        "email": email,
        "phone": next(iter(phones), None),
        "postcode": record.identifier("postcode"),
    }
    contacts: list[object] = [first] if any(first.values()) else []
    contacts += [{"name": person, "phone": phone} for phone in phones[1:]]
    for cell in record.every("contacts"):
        listed = cell if isinstance(cell, list) else []
        contacts += [{key: c.get(key) or None for key in first} for c in listed if isinstance(c, Mapping)]
    fields = {
        "name": name,
        "kind": kind,
        "domains": domains or None,
        "external_id": record.identifier("external_id"),
        "aliases": tuple(dict.fromkeys(alias for alias in aliases if alias != name)) or None,
        "tier": record.keyword("tier"),
        "annual_value": value or None,
        "unit": unit,
        "purchase_channel": record.label("purchase_channel"),
        "nps": _nps(record, note),
        "satisfaction": _satisfaction(record, note),
        "renewal_date": _renewal_date(record, note),
        "manager": record.label("manager") or next(iter(_noted("manager", note, marked=True)[-1:]), None),
        "note": note,
        "contacts": contacts or None,
    }
    return AccountRow.model_validate({field: value for field, value in fields.items() if value is not None})


def customer_contact(record: Record) -> dict[str, str | None]:
    """Of a ticket's or a transaction's customer. Beside a company, these are only some employee's."""
    if not record.label("account") or _is_under_company(record, "account"):
        return {}
    return {
        "account_email": next(iter(ADDRESS.findall(record.label("account_email") or "")), None),
        "account_phone": next(iter(_phones(record, "account_phone")), None),
    }


def _is_under_company(record: Record, field: str = "name") -> bool:
    found = record.best(field)
    if found is None:
        return False
    heading = found[0].heading
    is_by_words = "company" in heading.ideas and not re.search("account", heading.text, re.IGNORECASE)
    return is_by_words or key_of(heading.text) in _COMPANY_HEADINGS


def _other_name(record: Record) -> str | None:
    taken = [column.index for column in record.columns("name")[:1]]
    for column, cell in record.filled("contact"):
        if column.index not in taken:
            record.take("contact", column)
            return label_of(cell)
    return None


def _joined_name(record: Record) -> str | None:
    given, family = record.label("first_name") or "", record.label("last_name") or ""
    return family + given if re.fullmatch("[一-鿿]+", family + given) else f"{given} {family}".strip() or None


def _kind(record: Record) -> AccountKind | None:
    """A column called "Type" may hold anything, such as "Prospect". One called "Kind" must be understood."""
    if not (found := record.best("kind")):
        return None
    kind = _KINDS.get(key_of(label_of(found[1])[:200]))
    if kind is None and "kind" in key_of(found[0].heading.text):
        raise BadRow(f"{found[0].heading.text}: {quoted(found[1])} is not person or organisation")
    return kind


def _phones(record: Record, field: str = "phone") -> list[str]:
    written = [phone.removeprefix("'") for cell in record.every(field) for phone in _listed(cell)]
    # What a spreadsheet has rounded to 4.48E+11 is many people's number.
    usable = [re.sub(r"^(\d+)\.0$", r"\1", phone) for phone in written if not re.search(r"\d[eE]\+\d", phone)]
    usable = [phone for phone in usable if phone_key(phone)]
    if len(usable) < len(written):
        record.context.warn(f"row {record.row}: a phone number is cut short or rounded, and was left out")
    return usable


def _names_the_company(record: Record, name: str, company: str, email: str | None) -> bool:
    """Whether "Name" beside "Company" is what the company is called for short, and not a person."""
    if name_key(name) == name_key(company):
        return person_key(name) != person_key(company) or has_legal_form(company)
    column = next((c for c, cell in record.filled("contact") if label_of(cell) == name), None)
    if column is None:
        return False
    if column.index not in {other.index for other in record.columns("name")} or not words(name):
        return False
    first = words(name)[0]
    mailbox, _, domain = (email or "").lower().partition("@")
    if any(word in mailbox for word in words(name) if len(word) > 2 and word not in domain):
        return False
    alike = words(company)[:1] == [first] or (not name.isascii() and name[:2] == company[:2])
    bare = key_of(column.heading.text) in ("name", "名称", "nombre")
    in_domain = first in words(domain)[:1] and first not in mailbox
    return probably_same(name, company) or (alike and (bare or in_domain)) or (bare and in_domain)


def _listed(cell: object) -> list[str]:
    parts = cell if isinstance(cell, list) else re.split(r"[;|；、\n]", text_of(cell))
    return list(filter(None, map(label_of, parts)))


def _noted(field: str, note: str | None, *, marked: bool = False) -> list[str]:
    """What follows a label in the notes, up to the end of its clause, and then up to its first comma."""
    for match in _IN_NOTE[field].finditer(note or ""):
        if match["mark"] or not marked or re.match("[A-Z][a-z]+ [A-Z]|[一-鿿]{2,3}$", match["value"]):
            clause = re.split(r"(?<=\w\w\w)\. |(?<=\d)\. | [(（/-] ?|（", match["value"])[0].strip(" .")
            return [text for text in (clause, clause.partition(", ")[0]) if text]
    return []


def _annual_value(record: Record, note: str | None) -> tuple[Decimal | None, str | None]:
    value, unit = record.amount("annual_value")
    for text in _noted("annual_value", note):
        with suppress(BadCell):
            noted, currency = read_amount(text, "." if "," in text else None)
            if value is None:
                return noted, record.unit(currency)
            if noted == value and unit is None:
                return value, record.unit(currency)
    return value, unit


def _nps(record: Record, note: str | None) -> Decimal | None:
    if found := record.best("nps"):
        with reading(*found):
            return None if means_never(text_of(found[1])) else _score(found[1])
    for text in _noted("nps", note, marked=True):
        with suppress(BadCell):
            return _score(text)
    return None


def _score(cell: object) -> Decimal:
    """The number that a cell starts with: "3.2 (was 8.5)" is 3.2."""
    number, before, after = split_number(cell, None)
    if before not in ("", "-", "+") or re.match(r"-?>|→|to \d|-\d", after):
        raise BadCell("is not a score; start it with the current number")
    return -number if before == "-" else number


def _satisfaction(record: Record, note: str | None) -> str | None:
    found = record.best("satisfaction")
    for text in [label_of(found[1])] if found else _noted("satisfaction", note):
        if level := _SATISFACTION.get(key_of(re.split(r"[(（,]| - ", text)[0])):
            return level
        with suppress(BadCell):
            number, before, after = split_number(text, None)
            stated = re.match(r"(?:/|out of|de) ?([1-9]\d{0,2})", after)
            top = 100 if after == "%" else int(stated[1]) if stated else None
            if top is None and found and not after:
                largest = record.context.conventions.largest(record.table, "satisfaction")
                top = 5 if largest <= 5 else 10 if largest <= 10 else 100
                record.context.warn(f"{found[0].heading.text!r} was read as a score out of {top}")
            if top and not before and number <= top:
                return "high" if number * 5 >= top * 4 else "medium" if number * 5 >= top * 3 else "low"
    if found:
        record.context.warn(f"row {record.row}: satisfaction {quoted(found[1])} is not low, medium or high")
    return None


def _renewal_date(record: Record, note: str | None) -> date | None:
    moment = record.moment("renewal_date")
    for text in _noted("renewal_date", note) if moment is None else ():
        try:
            moment = moment or record.read_moment(text, record.columns("note")[0])
        except UndecidedOrder as error:
            raise BadRow(f"the renewal date in the notes, {quoted(text)}, {error}") from None
        except BadCell:
            continue
    return moment.date() if isinstance(moment, datetime) else moment
