"""Whose contract it is, under what reference, for how long and for how much."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from adapters.contracts.document import Document
from adapters.contracts.gate import EXAMPLE
from adapters.contracts.proposal import Stated, cite
from adapters.contracts.quantities import date_order, dates, durations
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import words
from adapters.tables.dates import DateOrder

_REFERENCE = words(
    r"(?:\b(?:contract|agreement|SLA)(?: (?:reference|ref\b\.?))?(?: (?:reference|ref\b\.?|no\b\.?|numbered"
    r"|number|id\b|#))|^(?:our )?(?:reference|ref\b\.?)(?: no\.?| number)?|(?:合同|协议)编?号)"
    r"(?: is)?[ :|#]{0,4}((?-i:[A-Z\d][A-Za-z\d]*(?:[-/._][A-Za-z\d]+)*))(?![-/_]?[\[_])"
)
_BUYER = r"(?:customer|client|licensee|subscriber|buyer|purchaser)"
_LABELLED_BUYER = words(
    rf"(?:^|\| )(?:the )?(?:{_BUYER}(?: name)?|甲方|客户(?:名称)?|委托方|采购方)"
    rf"(?: ?\((?P<role>[^()]{{1,12}})\))? ?[:|] ?(?P<name>[^|]+)"
)
_NEXT_LABEL = words(r" (?:(?:service|effective|start|contract|annual) )?[a-z]+:")
_DEFINED_BUYER = words(rf"\((?:[a-z ,]{{0,40}})\"(?:the )?{_BUYER}\"[^()]{{0,30}}\)|\((?:the )?{_BUYER}\)")
_CHINESE_BUYER = re.compile(
    r"(?:^|[由与和,:])([一-鿿()]{4,30}?公司)\((?:以下简称|下称)?\"?(?:甲方|客户)\"?\)"
)
_LEGAL_FORM = r"(?:Inc|LLC|L\.L\.C|Ltd|Limited|LLP|L\.?P|PLC|plc|Corp|Co|GmbH|S\.A|N\.A|[BN]\.V)\b\.?"
_ONLY_THE_LABEL = words(rf"{_BUYER}(?: name)?:?")
# With no colon, only a legal form tells a name from a heading such as "Customer Duties".
_FLATTENED_BUYER = re.compile(rf"(?i:{_BUYER}(?: name)?) ([^:]+ {_LEGAL_FORM})")
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x2000))))
_NAME = re.compile(
    rf"[{_CAPITALS}\d][\w.&'-]*(?: (?:(?:&|of|de|la|du|von|and) )?(?:[{_CAPITALS}][\w.&'-]*|\([A-Z]\w+\))"
    rf"|,? {_LEGAL_FORM}){{0,8}}"
)
_BLANK = words(
    r"^(?:the )?(?:customer|client|company|name|party|you|means|tb[dc]|n/a|x{2,})\b(?! [A-Z][a-z]+ )|[\[<{_]"
    r"|某|[X×*]{2}"
)

_TERM = words(
    r"\bterm\b|\b(?:contract|service|agreement|subscription|support|coverage) period"
    r"|^(?:period|duration|validity)|\bvalid\b"
    r"|\b(?:agreement|contract|SLA|schedule)\b.{0,60}\b(?:effective|effect|force|runs?|commenc|begin|start"
    r"|covers|applies)|\b(?:effective|runs?|in force) from|期限|有效期|服务期|合同期"
)
_RANGE = words(
    r" ?(?:[-–—~]+|to|through|thru|until|till|起?[,]?[至到]"
    r"|,? ?and (?:[a-z]+ ){0,7}(?:until|through|on|to)) ?(?:and including )?"
)
_BEGINS = words(
    r"(?:\b(?:effective|start|commencement)(?: date)?\"?(?: (?:is|means|as of|from|on|of))?"
    r"|\b(?:commenc|begin|start)\w*(?: on| from)?"
    r"|\b(?:takes? effect|into (?:force|effect)) (?:on|from)|(?:生效|开始|起始)日期?为?"
    r"|(?:合同|协议|期限?)为?自)[ :|]{0,4}(?:the )?$"
)
_IS_THE_START = re.compile(r' \((?:the )?"(?:Effective|Start|Commencement) Date|起?生效')
_FINISHES = words(
    r"(?:\b(?:end|expiry|expiration) date\"?(?: is| means)?|\b(?:expires?|ends?|ending|expiring|end)(?: on)?"
    r"|(?:force|effect|valid|continues?) (?:until|through)"
    r"|(?:到期|截止|终止|结束)日期?为?|有效期至)[ :|]{0,4}(?:the )?$"
)
_LASTS = words(
    r"(?:\b(?:term|period|duration)\"?(?: of| is| shall be| will be| means|:| \|)"
    r"|(?:continues?|runs?|force|effect) for|(?:期限|有效期|服务期)[为:]?) ?$"
)
_OTHER_DOCUMENT = words(
    r"\b(?:previous|prior|earlier|former|supersede\w*|replaces?|(?<!this )master|renewal term|warranty|trial"
    r"|pilot|invoice|quot\w+)\b|原合同|保修"
)


def _as_fields(sentence: Passage) -> str:
    return " | ".join(cells) if (cells := sentence.cells) else sentence.text


def read_references(document: Document) -> Iterator[Stated[str]]:
    for line in (*document.lines, *document.margins):
        for found in _REFERENCE.finditer(text := _as_fields(line)[:400]):
            code = found[1]
            is_code = re.search(r"\d", code) and 3 <= len(code) <= 60 and not re.search(r"XX|xx", code)
            if is_code and not _OTHER_DOCUMENT.search(text[: found.start()]):
                yield Stated[str](value=code, **cite(line))


def read_accounts(document: Document) -> Iterator[Stated[str]]:
    """The customer's name: first where it is labelled, then where the parties are introduced."""
    for place, line in enumerate(document.lines):
        if _ONLY_THE_LABEL.fullmatch(line.text):
            line = document.span(document.lines[place : place + 2])
        if (found := _FLATTENED_BUYER.fullmatch(line.text[:200])) and (name := _name(found[1])):
            yield Stated[str](value=name, **cite(line))
        found = _LABELLED_BUYER.search(_as_fields(line)[:400])
        is_buyer = found and not re.search(r"服务|供|受托|卖", found["role"] or "")
        if found and is_buyer and (name := _name(_NEXT_LABEL.split(found["name"])[0])):
            yield Stated[str](value=name, **cite(line))
    for sentence in document.sentences:
        if found := _DEFINED_BUYER.search(sentence.text):
            before = sentence.text[: found.start()]
            party = re.split(
                r"(?i:between):? |\)[,;]? (?:and|to|for|with) |^and |^\(\d\) |\(\d\) | to (?=[A-Z])", before
            )[-1]
            name = _name(party)
            rest = party[len(name or "") :].strip(". ")
            is_whole = re.match(r"$|[,(]|(?:an?|of|whose|with|having|incorporated|registered)\b", rest)
            if name and is_whole and " and " not in name:
                yield Stated[str](value=name, **cite(sentence))
        elif (found := _CHINESE_BUYER.search(sentence.text)) and not _BLANK.search(found[1]):
            yield Stated[str](value=re.sub(r"^本(?:协议|合同)由", "", found[1]), **cite(sentence))


def _name(text: str) -> str | None:
    kinds = "公司|集团|医院|大学|银行|中心|研究院|局"
    if chinese := re.match(rf"[一-鿿()]{{2,30}}?(?:{kinds})(?:有限公司|股份有限公司)?", text):
        return None if _BLANK.search(chinese[0]) else chinese[0]
    found = _NAME.match(text)
    acts = found and re.match(r" (?:shall|will|must|may|is|means|agrees)\b|:", text[found.end() :])
    if not found or acts or _BLANK.search(found[0]):
        return None
    name = found[0] if re.search(rf"{_LEGAL_FORM}$", found[0]) else found[0].rstrip(".")
    return name if re.search(r"[^\W\d]{2}", name) and len(name) <= 120 else None


def read_term(document: Document) -> tuple[list[Stated[date]], list[Stated[date]]]:
    """The first and the last day. A stated range wins over an effective date, which may be the signing's."""
    order = date_order("\n".join(line.text for line in document.lines))
    found: dict[str, list[Stated[date]]] = {"from": [], "to": [], "begins": [], "finishes": []}
    lengths = []
    for sentence in document.sentences:
        text = _as_fields(sentence)
        if EXAMPLE.search(text) or _OTHER_DOCUMENT.search(re.split(r"\d{4}|(?:month|year)s?\b", text)[0]):
            continue
        for role, dated in _dated(text, order):
            found[role].append(Stated[date](value=dated, **cite(sentence)))
        lengths += [(months, sentence) for months in _term_months(text)]
    starts, ends = found["from"] or found["begins"], found["to"] or found["finishes"]
    if not ends and len({start.value for start in starts}) == 1:
        days = ((_last_day(starts[0].value, months), source) for months, source in lengths)
        ends = [Stated[date](value=day, **cite(source)) for day, source in days if day]
    return starts, ends


def _dated(text: str, order: DateOrder | None) -> Iterator[tuple[str, date]]:
    days = list(dates(text, order))
    for place, (start, end, day) in enumerate(days):
        before = text[max(0, start - 60) : start]
        opens = place + 1 < len(days) and _RANGE.fullmatch(text, end, days[place + 1][0])
        closes = place and _RANGE.fullmatch(text, days[place - 1][1], start)
        if day is None:
            continue
        if (opens or closes) and _TERM.search(text):
            yield "from" if opens else "to", day
        elif _BEGINS.search(before) or _IS_THE_START.match(text, end):
            if len(before) < 40 or _TERM.search(text) or "Date" in text:
                yield "begins", day
        elif _FINISHES.search(before) and (len(before) < 24 or _TERM.search(text) or "Date" in text):
            yield "finishes", day


def _term_months(text: str) -> Iterator[int]:
    for length in durations(text) if _TERM.search(text) else ():
        before = text[: length.start]
        is_other = re.search(r"(?i)renew|extend|surviv|notice|confiden|续", before)
        if _LASTS.search(before) and not is_other and length.count and length.unit in ("month", "year"):
            yield int(length.count * (12 if length.unit == "year" else 1))


def _last_day(first: date, months: int) -> date | None:
    year, month = divmod(first.year * 12 + first.month - 1 + months, 12)
    try:
        return first.replace(year=year, month=month + 1) - timedelta(days=1)
    except (ValueError, OverflowError):
        return None
