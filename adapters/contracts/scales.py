"""Credits by bands of uptime, in tables, lists and sentences. A scale is read whole or not at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby, pairwise

from pydantic import ValidationError

from adapters.contracts.bands import COMPARES, FOLLOWS, Bounds, bounds_of, is_unbroken
from adapters.contracts.document import Document
from adapters.contracts.fields import Field, Fields
from adapters.contracts.figures import ODD_FEE, Figure, Found, Statement, fees_named, figures, period_in
from adapters.contracts.gate import qualifiers
from adapters.contracts.labels import Label
from adapters.contracts.limits import before_the_cap
from adapters.contracts.proposal import Fee, ProposedCredit, cite
from adapters.contracts.quantities import LEAST_UPTIME
from adapters.contracts.structure import Passage
from adapters.contracts.vocabulary import CREDIT, UPTIME, clocks_named, words
from domain.sla.remedies import Tier

_NOTHING = words(
    r"^no\b|\b(?:none|nil|no (?:\w+ ){0,2}credits?|n/a|not applicable)\b|^[-–—]?$|(?<![\d.])0 ?%|^无|不赔"
)
_NO_PLAIN_RATE = words(
    r"\b(?:each|every|per|additional|further)\b(?! (?:calendar |billing |such )?(?:month|quarter|year|cycle"
    r"|cent|an? \"))|\bplus\b|\bconsecutive|\bwhichever|\bdiscretion|\bup to\b(?! (?:but|and"
    r"|\d\d\.\d))|每[^月]|连续"
)
_OF_EACH_SERVICE = words(r"\b(?:per|each) (?:\w+ )?(?:service|instance|product|environment|server)\b")
_MISSES = words(r"\b(?:fail|not (?:be |been )?(?:mee?t|achiev|reach)|miss|below|short|violat|breach)|未达")
_THE_PROMISE = words(r"\bSLA\b|service level|commitment|guarantee")
_BELOW_THE_PROMISE = words(
    r"(?:below|less than|under|<) (?:the |your )?(?:agreed |committed |plan's )?"
    r"(?:uptime |SLA )?(?:target|commitment|guarantee|SLA)"
)
_A_FEES_PERIOD = words(r"(?:annual|yearly|monthly|quarterly) (?:\w+ ){0,2}(?:fee|charge|value)|年度?服务费")
_NAMES_NOTHING = words(
    r"(?:\W|\d|\b(?:if|when|where|for|it|is|was|falls?|drops?|the|an?|and|or|but|of|to|from|between|at|least"
    r"|below|under|less|lower|more|greater|than|equal|actual|monthly|month|percentage|level|range|service"
    r"|above|over|higher|achieved|guaranteed|SLA|tier|\w{1,3})\b|[一-鿿])*+"
)
_IN_FULL = words(r"(?:^|(?<=: ))(?:a )?full (?:month\S* )?(?:refund|credit|month)(?!.*\d)")
_WHOSE = words(r"(?:uptime|availability) of (?:the )?(\w{3,})")
_IN_KIND = words(r"^(?:bonus|extra|additional|free) (?!credit|days|service)")
_SAID_AGAIN = re.compile(r"^((\d+%)[^()\d]*) \(or \2[^()\d]*\)$")
_MAX_BANDS = 50
_RANGE_FROM = words(r"[\d.]+ ?%? ?(?:[-–~]|to|and) ?$")


@dataclass(frozen=True)
class _Band:
    source: Passage
    bounds: Bounds | None
    """None if the band is not understood."""
    rate: Figure | None = None
    labels: tuple[Label, ...] = ()
    in_minutes: bool = False


@dataclass(frozen=True)
class ScaleReader:
    document: Document
    fields: Fields
    promised: frozenset[Decimal]
    usual_fee: Fee | None
    only_uptime: bool
    """Whether the contract promises nothing else, so that "a breach of this SLA" can only mean downtime."""

    @property
    def target(self) -> Decimal | None:
        """The highest. A plan's own still decides whether anything is due."""
        return max(self.promised, default=None)

    def read(self, said: list[Statement]) -> Iterator[tuple[Field, Found[ProposedCredit] | None]]:
        """One that was not read still shows that the others are not for everyone."""
        scales = []
        for run in self._runs(said):
            by_scope: dict[tuple[object, ...], tuple[Field, list[_Band]]] = {}
            for band in run:
                row = band.source
                field = self.fields.of(row, *band.labels, text="" if row.header else row.text)
                by_scope.setdefault((field.plans, band.labels), (field, []))[1].append(band)
            for field, bands in by_scope.values():
                if any(band.rate or band.bounds is None for band in bands):
                    scales.append((field, bands, self._scale(bands)))
        # Bands in prose that were not read may be the rest of a scale.
        broken = {(field.plans, field.passage.headings) for field, _, credit in scales if not credit}
        sources = [band.source for _, bands, _ in scales for band in bands]
        read = {(one.page, one.start + offset) for one in sources for offset in range(len(one.quote))}
        # A table's headings may be repeated between two of its rows.
        figured = [each for each in said if each.figures or not each.passage.cells]
        pairs = (*pairwise(figured), *pairwise(figured[::-1]))
        cut = {
            one.passage.place
            for one, beside in pairs
            if beside.passage.place not in read and _is_alike(one, beside)
        }
        scales = [
            (f, bands, None if cut & {b.source.place for b in bands} else one) for f, bands, one in scales
        ]
        # So may a rate that stands by itself, where the scale begins under the promise.
        rated = (
            one.passage
            for one in said
            if any(each.fee for each in one.figures if each.end <= before_the_cap(one.passage.text))
        )
        loose = {each.headings for each in rated if each.place not in read}
        for field, bands, credit in scales:
            if credit and field.passage.headings in loose and self._begins_late(credit):
                yield field, None
            elif credit and (field.passage.header or (field.plans, field.passage.headings) not in broken):
                rows = (band.source for band in bands)
                parts = [(s, 0, len(s.quote) if s.cells else before_the_cap(s.text)) for s in rows]
                yield field, Found(credit, parts)
            elif bands[1:]:
                yield field, None

    def _begins_late(self, scale: ProposedCredit) -> bool:
        top = max(tier.below or tier.at_most or 0 for tier in scale.tiers)
        return not scale.tiers_by and top + Decimal("0.1") < min(self.promised, default=0)

    def _runs(self, said: list[Statement]) -> list[list[_Band]]:
        """The bands of each table, list or section."""
        runs: list[list[_Band]] = []
        for statement in _upright(list(map(self._rejoined, said, [*said[1:], None]))):
            passage = statement.passage
            in_prose = self._in_prose(statement) if statement.on_credits else ()
            for band in list(self._in_row(passage, on_credits=statement.on_credits)) or in_prose:
                last = runs[-1][-1].source if runs else None
                is_alike = last and (last.headings, last.header) == (passage.headings, passage.header)
                if not (last and is_alike and last.lead_in in ("", passage.lead_in)):
                    runs.append([])
                runs[-1].append(band)
        # A lone band beside a scale only sums it up.
        is_tabled = any(run[0].source.header for run in runs)
        return [r for r in runs if r[1:] or not (is_tabled or r[0].bounds == {"below": self.target})] or runs

    def _rejoined(self, statement: Statement, below: Statement | None) -> Statement:
        """A cell of prose is read as prose. Where each cell has become a line, a rate joins its band."""
        passage = statement.passage
        paying = (one for n, one in zip(passage.header, passage.cells, strict=False) if CREDIT.search(n))
        rate = below.figures[0] if below and below.passage.is_heading and len(below.figures) == 1 else None
        if prose := next((cell for cell in paying if len(cell) > 120), None):
            passage = replace(passage, text=prose, header=())
        elif passage.bulleted and self.target and _BELOW_THE_PROMISE.match(passage.text):
            passage = replace(passage, text=_BELOW_THE_PROMISE.sub(f"below {self.target}%", passage.text))
        elif not passage.header and _IN_FULL.search(passage.text):
            passage = replace(passage, text=_IN_FULL.sub("100%", passage.text))
        elif below and rate and passage.is_heading and not (rate.start or rate.is_like_uptime):
            passage = self.document.span([passage, below.passage])
        else:
            return statement
        return replace(statement, passage=passage, figures=figures(passage.text, self.document.signs))

    def _in_row(self, row: Passage, *, on_credits: bool) -> Iterator[_Band]:
        header, cells = row.header, row.cells
        measured = [n for n, name in enumerate(header) if UPTIME.search(name) and not CREDIT.search(name)]
        if header and not measured and _NAMES_NOTHING.fullmatch(header[0]) and "%" in cells[0]:
            measured = [0] * any(
                each.value > LEAST_UPTIME and not each.is_rate for each in figures(cells[0], {})
            )
        about = " ".join([*row.outline, *header])
        if not (measured and (on_credits or CREDIT.search(about))) or clocks_named(" ".join(header)):
            return
        column = min(measured, key=lambda n: (bool(_THE_PROMISE.search(header[n])), "%" not in cells[n]))
        band = _with_unit(cells[column], header[column])
        if re.fullmatch(r"[\d.]+ ?%", band) and re.search(r"(?i)below|less than|<|threshold", header[column]):
            band = f"below {band}"
        band = _BELOW_THE_PROMISE.sub(f"below {self.target}%", band) if self.target else band
        paying = [n for n, name in enumerate(header) if CREDIT.search(name)]
        paying = paying or [n for n in range(column + 1, len(header)) if n not in measured]
        labels = [cells[n] for n in range(column) if n not in (*measured, *paying)]
        labels = [label for label in labels if not re.fullmatch(r"(?i)(?:tier|level|band)? ?\w", label)]
        in_minutes = "%" not in band and bool(re.search(r"(?i)\d ?(?:min|h|分钟|小时)", band))
        # Without a period, a time may be the length of one outage.
        is_measured = not in_minutes or period_in(f"{header[column]} {row.lead_in}")
        for n in paying:
            cell = _with_unit(_SAID_AGAIN.sub(r"\1", cells[n]), header[n])
            rates = figures(_IN_FULL.sub("100%", cell), self.document.signs)
            names = [*labels, header[n]] if paying[1:] else labels
            plan = tuple(each for name in names for each in self.fields.labels.axis([name], "plan"))
            is_in_kind = re.search(r"(?i)days? of", cell) and not any(one.is_rate for one in rates)
            about = f"{cell} {header[n]} {_OF_EACH_SERVICE.sub('', header[column])}"
            is_odd = is_in_kind or _IN_KIND.search(header[n]) or _NO_PLAIN_RATE.search(about)
            pays = any(each.value or each.money for each in rates)
            if not re.search(r"\d", band):
                yield from [_Band(row, None, None, plan)] if pays else []
            elif _NOTHING.search(cell) and not pays:
                yield _Band(row, bounds_of(band) or {}, None, plan, in_minutes)
            elif len(rates) != 1 or is_odd or not is_measured or re.search(r"(?i)\bmax|\bcap\b", header[n]):
                yield _Band(row, None, None, plan)
            else:
                yield _Band(row, bounds_of(band), rates[0], plan, in_minutes)

    def _in_prose(self, statement: Statement) -> Iterator[_Band]:
        passage = statement.passage
        text = passage.text[: before_the_cap(passage.text)]
        nearest = (text, passage.lead_in, statement.before, passage.setting)
        about = next((each for each in nearest if UPTIME.search(each) or clocks_named(each)), "")
        is_promise = UPTIME.search(text) or (self.only_uptime and _THE_PROMISE.search(text))
        found = [each for each in statement.figures if each.end <= len(text)]
        shares = [each for each in found if not each.time or each.is_rate]
        edges = [each for each in shares if _is_an_edge(text, each)]
        is_uptime = about or is_promise or any(each.value > 90 for each in edges)
        if not (shares and is_uptime) or clocks_named(about):
            return
        if edges and not UPTIME.search(" ".join([text, *(passage.header or [passage.lead_in])])):
            # Backups and packets have percentages too.
            start = max((each.end for each in shares if each.end <= edges[0].start), default=0)
            if not _NAMES_NOTHING.fullmatch(" ".join([*passage.header[:1], text[start : edges[0].start]])):
                return
        times = [each.time for each in found if each.time and not each.is_rate]
        is_timed = any(one.unit != "day" and not (one.unit == "month" and one.count == 1) for one in times)
        is_plain = not (is_timed or _NO_PLAIN_RATE.search(text))
        if edges == shares:
            if _NOTHING.search(text[edges[-1].end :].strip() or "?"):
                yield _Band(passage, bounds_of(text[: edges[-1].end + 12]) or {})
            elif passage.is_heading and re.search(r"(?i)free|\bdays?\b|week|full|refund", text):
                yield _Band(passage, None)
        elif not edges:
            is_flat = len(shares) == 1 and shares[0].is_rate and is_promise and _MISSES.search(text)
            if is_flat and is_plain and self.target:
                yield _Band(passage, {"below": self.target}, shares[0])
        else:
            yield from self._alternating(passage, shares, edges) if is_plain else [_Band(passage, None)]

    def _alternating(self, passage: Passage, shares: list[Figure], edges: list[Figure]) -> Iterator[_Band]:
        """Bands and rates take turns, whichever comes first."""
        text = passage.text
        opens_with_promise = shares[0] in edges and shares[0].number == self.target and edges[1:]
        if opens_with_promise and ":" in text[shares[0].end : shares[1].start]:
            shares = shares[1:] if shares[1] in edges or shares[-1] in edges else shares
        groups = [list(group) for _, group in groupby(shares, edges.__contains__)]
        if len(groups) % 2:
            yield _Band(passage, None)
            return
        for one, other in zip(groups[::2], groups[1::2], strict=True):
            band, rates = (one, other) if one[0] in edges else (other, one)
            before = text[max(0, band[0].start - 45) : band[0].start]
            lower, follows = re.search(r"[\d.]+ ?(?:[-–~]|to) ?$", before), FOLLOWS.match(text, band[-1].end)
            lead = lower[0] if lower else re.split(r"\d|[;:]", before)[-1]
            bounds = bounds_of(lead + text[band[0].start : follows.end() if follows else band[-1].end])
            if not bounds and len(shares) == 2 and band[0].number == self.target and _MISSES.search(text):
                bounds = {"below": band[0].number}
            yield _Band(passage, None if rates[1:] else bounds, rates[0])

    def _scale(self, bands: list[_Band]) -> ProposedCredit | None:
        is_mixed = len({band.in_minutes for band in bands}) > 1
        if is_mixed or bands[_MAX_BANDS:] or any(band.bounds is None for band in bands):
            return None
        # A range stops short of the promise, and of where the next range begins.
        taken = {*self.promised, *((band.bounds or {}).get("at_least") for band in bands)}
        paid = [(band.bounds or {}, band.rate) for band in bands if band.rate]
        tiers = [_tier(bounds, rate, taken, in_minutes=bands[0].in_minutes) for bounds, rate in paid]
        first = bands[0].source
        header = [one] if (one := self.document.headers.get(first.place)) else []
        source = self.document.span([*header, *dict.fromkeys(band.source for band in bands)])
        about = f"{first.setting} {source.text}"
        fees: set[Fee | None] = {rate.fee for _, rate in paid} - {None, "other"}
        named = fees_named(" ".join(first.header)) or fees_named(first.lead_in)
        fees = {"other"} if ODD_FEE.search(about) else fees or {*(named or [self.usual_fee])}
        tops = {one.get("below") or one.get("at_most") or one.get("to"): rate for one, rate in paid}
        rates = [tops[top].value for top in sorted(filter(None, tops), reverse=not bands[0].in_minutes)]
        # Bands that repeat, pay less for worse, or speak of different things are several scales.
        is_one = len(tops) == len(paid) and rates == sorted(rates) and len({*_WHOSE.findall(source.text)}) < 2
        is_one = is_one and "other period" not in qualifiers([" ".join(first.header), first.lead_in])
        if not (all(tiers) and is_one and is_unbroken([b.bounds or {} for b in bands])) or len(fees) > 1:
            return None
        return ProposedCredit(
            metric="uptime",
            tiers=tuple(filter(None, tiers)),
            tiers_by="downtime_minutes" if bands[0].in_minutes else None,
            period=period_in(_A_FEES_PERIOD.sub("", about)),
            fee=fees.pop() if any(tier and tier.percent for tier in tiers) else None,
            **cite(source),
        )


def _upright(said: list[Statement]) -> Iterator[Statement]:
    """A scale whose bands run across the page, as one whose bands run down it."""
    turned = None
    for above, below in zip(said, [*said[1:], None], strict=False):
        bands, rates = above.passage.cells, below.passage.cells if below else ()
        is_across = (
            len(bands) == len(rates) > 2
            and UPTIME.search(bands[0])
            and all("%" in each for each in bands[1:])
        )
        if below and is_across and not above.passage.header and CREDIT.search(rates[0]):
            for n in range(1, len(bands)):
                row = replace(
                    (above if n == 1 else below).passage,
                    header=(bands[0], rates[0]),
                    cells=(bands[n], rates[n]),
                )
                yield replace(above, passage=row)
            turned = below
        elif above is not turned:
            yield above


def _is_alike(band: Statement, beside: Statement) -> bool:
    """Whether the item, row or short line beside a band looks like one too."""
    one, other = band.passage, beside.passage
    shares = [each for each in beside.figures if each.end <= before_the_cap(other.text) and not each.time]
    has_rate = any(not _is_an_edge(other.text, each) for each in shares)
    if one.bulleted and other.bulleted:
        return has_rate and one.outline == other.outline
    is_a_line = (other.is_heading or other.cells) and not other.level and one.headings == other.headings
    return bool(is_a_line and has_rate and not other.header)


def _with_unit(cell: str, heading: str) -> str:
    """A bare number takes its unit from its column."""
    unit = re.search(r"(?i)\b(?:days|minutes)\b|%|percent", heading)
    return f"{cell} {unit[0]}" if unit and cell[-1:].isdigit() and not re.search(r"[%$€£¥]", cell) else cell


def _is_an_edge(text: str, figure: Figure) -> bool:
    """Whether a figure bounds a band, and is not what the band earns."""
    if figure.kind == "unclear":
        return bool(re.match(r"[5-9]\d|100", text[figure.start :]))
    before, after = text[max(0, figure.start - 40) : figure.start], text[figure.end :]
    is_paid = re.search(r"(?i)(?:credit|refund)(?: of| is| equal to|:)? $", before)
    is_paid = is_paid or re.match(r"(?i)\)? (?:service |SLA )?credit", after)
    if figure.is_rate or figure.kind != "percent" or is_paid:
        return False
    is_compared = COMPARES.search(before) or (figure.value == 100 and _RANGE_FROM.search(before))
    return figure.is_like_uptime or (figure.value >= 50 and bool(is_compared))


def _tier(bounds: Bounds, rate: Figure, taken: set[Decimal | None], *, in_minutes: bool) -> Tier | None:
    top = "below" if bounds.get("to") in taken else "at_most"
    sides = {top if side == "to" else side: value for side, value in bounds.items()}
    if not in_minutes and not (sides.keys() & {"below", "at_most"} and max(sides.values()) <= 100):
        return None
    is_days = rate.of_service or (rate.time and rate.time.unit == "day")
    key = "amount" if rate.money else "days" if is_days else rate.kind
    try:
        return Tier.model_validate({**sides, key: rate.money or rate.number})
    except ValidationError:
        return None
