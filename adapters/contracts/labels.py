"""What a heading, a row's first cell or the words before a colon name: a subject, a priority or a plan."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

from adapters.contracts.gate import OTHER_WORK
from adapters.contracts.scope import name_in, plans_in
from adapters.contracts.vocabulary import CREDIT, leading_priority, metrics, priorities, words

NAMES_PLANS = words(
    r"\b(?:plan|tier|edition|package|product|subscription|offering|support level)s?\b|套餐|版本|类型|产品"
    r"|规格"
)
NAMES_PRIORITY = words(r"severity|priority|urgency|criticality|级别|等级|优先级")
THE_REST = words(r"(?:all|any|every)(?:thing)?\b|others?(?: \w+)?$")
_NAMES_A_KIND = words(r"^(?:support )?(?:issue|incident|request|ticket|categor|class|impact|type\b(?! of s))")
_A_KIND = words(r"\S.* (?:issue|question|request|[ie]nquir(?:y|ie)|bug|incident|outage|report|problem)s?")
_SURELY_A_PLAN = re.compile(
    r"(?<![\w-])(?:Enterprise|Premi(?:um|er)|Pro|Bronze|Silver|Gold|Platinum)(?![\w-])"
)
_CALLED_A_PLAN = words(r"(?:support )?(?:plan|package|edition)(?::| [-–—]) (\w[\w +]{1,30})")
_SUBJECTS = {"uptime": words(r"\bup-? ?time|\bavailability|可用"), "credit": CREDIT}
_FAMILIES = {"severity": "Severity ", "priority|级": "P", "level": "Level "}


@dataclass(frozen=True)
class Label:
    text: str
    subjects: tuple[str, ...] = ()
    """Clocks, `uptime`, `credit` or `other`."""
    levels: tuple[str, ...] = ()
    plans: tuple[str, ...] = ()
    name: str = ""
    """Its words that say none of these, such as a product's name."""

    def as_name(self) -> "Label":
        """Where it cannot be a priority."""
        return replace(self, levels=(), name=name_in(self.text)) if self.levels and not self.plans else self


class Labels:
    def __init__(self, plans: Collection[str]) -> None:
        self.known, self.of = plans, cache(self._read)

    def plans_in(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in plans_in(text, self.known)))

    def _read(self, text: str, peers: str = "") -> Label:
        """Beside its peers, so that "Acknowledge" is no response where "Respond" has a column too."""
        said = re.sub(r"^\W+|^(?:For|An?) ", "", text)
        if leading := leading_priority(said):
            # What follows a priority describes it, as in "P1 (no response from the site)".
            said = re.split(r"[.–—]|:.| - | means\b", re.sub(r" ?\([^()]*\)", "", said))[0]
        said = re.split(r"(?i)\b(?:until|prior to|before)\b", said)[0].rstrip(": ")
        subjects = [each.name for each in metrics(f"{said} | {peers}") if each.start < len(said)]
        subjects += [name for name, pattern in _SUBJECTS.items() if pattern.search(said)]
        graded = re.sub(r"\((\w+)\)$", r"\1", said) + ":" * (len(said) < 50)
        levels = [each.name for each in priorities(graded)]
        # Without a code or a clock, "High availability" is no priority.
        is_clocked = subjects and not said.startswith("Standard")
        if leading and not levels[1:] and (leading[1] or levels or is_clocked):
            levels = [leading[0].name]
        plans, name = self.plans_in(text), name_in(text)
        if called := _CALLED_A_PLAN.fullmatch(text):
            return Label(text, plans=(called[1],))
        if leading and leading[1]:
            # Nor does what describes a priority name a plan, as the "Standard" of "P3 (Standard)".
            plans = tuple(
                each for each in self.plans_in(re.split(r": | [-–—] ", text)[0]) if each != "Standard"
            )
        elif plans and re.fullmatch(r"\w+\+", text):
            plans = (text,)
        elif any(re.search(rf"^{each} \(|^\w+ \({each}\)$", name) for each in plans[:1] if each):
            plans = (name,)
        elif not plans and len(text.split()) <= 6 and not re.search(r"\.$|^Everything", text):
            plans = tuple(_SURELY_A_PLAN.findall(text))
        levels = [each for each in dict.fromkeys(levels) if not (plans and each in (*plans, "Standard"))]
        name = "" if levels or plans else name
        return Label(text, tuple(dict.fromkeys(subjects)), tuple(levels), plans, name)

    def axis(self, texts: Sequence[str], heading: str | None = None) -> list[Label]:
        """Labels that stand side by side are of one sort, which decides whether "Standard" is a plan."""
        peers = " | ".join(text[:60] for text in texts[:40] if not OTHER_WORK.search(text))
        peers = peers if any(each.name == "other" for each in metrics(peers)) else ""
        labels = [self.of(text, peers) for text in texts]
        if NAMES_PRIORITY.search(heading or ""):
            return [_as_priority(each, heading or "", is_kind=True) for each in labels]
        has_levels = any(each.levels not in ((), ("Standard",)) for each in labels)
        if not any((first := leading_priority(each.text)) and first[1] for each in labels):
            has_levels = has_levels and not re.search(r"(?i)\b(?:plan|edition|package)s?$", heading or "")
        planned = [each.subjects for each in labels if each.plans]
        if not has_levels and (NAMES_PLANS.search(heading or "") or planned.count(()) * 3 >= len(labels)):
            return [_as_plan(one) if one.subjects in ((), *planned) else one for one in labels]
        has_subjects = heading is not None and any(each.subjects for each in labels)
        for place, each in enumerate(labels):
            if each.subjects and each.subjects in planned and not each.levels:
                each = _as_plan(each)
            elif not each.plans:
                is_kind = _NAMES_A_KIND.match(heading or "") or (has_levels and leading_priority(each.text))
                each = _as_priority(each, heading or "", is_kind=bool(is_kind))
            # Among labels that name their subjects, one that names none is on something else.
            is_known = each.subjects or each.levels or each.plans or THE_REST.match(each.text)
            labels[place] = replace(each, subjects=("other",)) if has_subjects and not is_known else each
        return labels


def _as_plan(label: Label) -> Label:
    name = name_in(label.text)[:80]
    is_whole = label.plans and (label.plans[1:] or label.subjects or label.plans[0] not in name.split()[:2])
    return label if is_whole or not name else Label(label.text, label.subjects, plans=(name,))


def _as_priority(label: Label, heading: str, *, is_kind: bool) -> Label:
    """By its number, its first word, or a name of the contract's own, such as "Showstopper"."""
    number = re.match(r"[0-5](?![.,]?\d| ?(?:%|min|hour|day|[hmd]\b))", label.text)
    family = next((name for word, name in _FAMILIES.items() if re.search(word, heading, re.I)), None)
    if number and family:
        return Label(label.text, levels=(family + number[0],))
    own = re.split(r" ?[(:–—]| - ", re.sub(r"^\W+", "", label.text))[0]
    if label.levels or THE_REST.match(own):
        return replace(label, name="")
    if not (is_kind or _A_KIND.fullmatch(own)):
        return label
    if leading := leading_priority(own):
        return Label(label.text, label.subjects, (leading[0].name,))
    is_a_name = not label.subjects and re.fullmatch(r"\w[\w /&,-]{0,40}", own)
    return Label(label.text, levels=(own,)) if is_a_name else label
