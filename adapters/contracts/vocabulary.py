"""The words by which contracts name clocks, priorities, uptime and credits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


@dataclass(frozen=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True)
class Mention(Span):
    name: str


CLOCKS = ("response", "update", "resolution")

# A time that no clock measures is still named, so that it is not taken for its neighbour's.
_METRIC = words(
    r"(?P<other>\bon-?\s?site(?: response)?|\bwork[- ]?around|\btemporary (?:fix|solution)|\bescalat\w+"
    r"|\bstatus page (?:\w+ ){0,2}updat\w+|\bupdat\w+ (?:\w+ ){0,2}status page"
    r"|\broot[- ]cause|\bRCA\b|\baction plan|\bdispatch\w*|\barriv\w+|\bmitigat\w+|\breplace\w*|\bship\w*"
    r"|到达?现?场|上门|升级|临时(?:解决)?方案)"
    r"|(?P<response>\brespon(?:d(?:s|ed|ing)?|ses?)\b|\brepl(?:y|ies|ied)\b|\breaction\b|\banswer(?:s|ed)?\b"
    r"|\b(?:first|initial) contact|\bget (?:back to|in touch)|\bmake contact|\bhear back|响应|回复|答复)"
    r"|(?P<acknowledgement>\back(?:nowledg\w++(?! that| and agree)|\b))"
    r"|(?P<update>\b(?<!last )updat(?:es?|ed)\b|\b(?:status|progress) reports?"
    r"|\bcommunication (?:frequency|cadence)|\bongoing communication"
    r"|\b(?:ongoing|follow-?up|subsequent|next) responses?|更新|通报|汇报|反馈进[展度]|进[展度]反馈)"
    r"|(?P<resolution>\bresol(?:ve[sd]?|ving|utions?)\b|\bfix(?:es|ed)?\b|\brepair(?:ed)?\b|\brectif\w+"
    r"|\bcorrect(?:ed)?\b(?= (?:the|it|them|each|within|in|late)\b)|\bsolved?\b"
    r"|\bpermanent (?:correction|solution)|\b(?:remedy|correction) time"
    r"|^solution\b|\bsolution time|(?<=time to )solution"
    r"|解决|修复|排除故障)"
    r"|(?P<restoration>\brestor\w+|恢复)"
)
_NEAR_ENOUGH = {"acknowledgement": "response", "restoration": "resolution"}

_LEVEL = r"(?:[0-5]|IV|I{1,3}|one|two|three|four|five|(?-i:[A-D]))(?![A-Za-z\d]|[.,]\d)"
_GRADE = (
    "critical|urgent|emergency|blocker|highest|high|severe|major"
    "|serious|medium|moderate|normal|standard|routine|minor|lowest|low|non-(?:critical|urgent)"
)
_PRIORITY = words(
    r"(?<![A-Za-z\d])(?P<family>severity|sev\.?|prio(?:rity)?"
    r"|(?:level|category|class)(?! \w+ (?:support|eng|tech))"
    rf"|(?-i:[PS])(?=-?\d))(?: level)?[ -]?(?P<level>{_LEVEL})"
    r"|(?P<chinese>[一二三四1-4] ?级)"
    rf"|\b(?<!non-)(?P<grade>(?:very )?(?:{_GRADE}))\b|(?P<chinese_grade>紧急|严重|重大|重要|一般|普通|轻微"
    r"|[高中低](?=优先级|$| |:))"
)
_FAMILIES = {"p": "P", "priority": "P", "prio": "P", "s": "S", "sev": "Severity "}
_THROUGH = r"[-–]| to | through |至"
_MORE_LEVELS = words(
    rf"(?:(?:,|,? and|,? or|/| &) ?|{_THROUGH})({_LEVEL})(?![- ]?(?:h|min|day|business|working|\())"
)
_LEVELS = dict(zip(["i", "ii", "iii", "iv", "one", "two", "three", "four", "five"], "123412345", strict=True))
_BEFORE_A_GRADE = re.compile(r'(?:for|as|and|or|to(?: an?)?|[Pp]riority:?|[Ss]everity:?) "?$')
_GRADES_A_TICKET = words(
    r"\"?(?:[- ](?:priority|severity|impact)|(?:,| and| or| ?/) ?(?:" + _GRADE + r")\b"
    r"| (?:support )?(?:incident|issue|ticket|request|case|fault|problem|error|defect|one)s?\b|, "
    r"(?:\d|\w+ (?:\(\d|business|hours?|days?|minutes))| ?[:(–—=]| -| within\b| in \d)|故障|问题|事件|工单"
    r"|优先级|级别?|:"
)

CREDIT = words(
    r"\bcredit(?:s|ed)?\b(?! card| check| limit)|\brebate|\bpenalt(?:y|ies)|liquidated damages|\bcompensat"
    r"|\brefund|\breimburs|\bdeduct|\bservice discounts?|\bpayout|\bmoney back"
    r"|\bdays of (?:free )?service added|违约金|赔偿|补偿|赔付|抵扣|抵免|扣[除减]|代金券|索赔"
)
UPTIME = words(
    r"\bup-? ?time|\bavailab|\bunavailab|\bdown-? ?time|\binterrupt|\boutage|\bw(?:as|ere) down\b"
    r"|\bbe up for\b|可用|故障时"
)


def metrics(text: str) -> list[Mention]:
    """Acknowledging counts as responding, and restoring as resolving, unless the text names both."""
    found = [Mention(*match.span(), match.lastgroup or "") for match in _METRIC.finditer(text)]
    names = {mention.name for mention in found}
    renamed = {near: "other" if clock in names else clock for near, clock in _NEAR_ENOUGH.items()}
    return [Mention(mention.start, mention.end, renamed.get(mention.name, mention.name)) for mention in found]


def clocks_named(text: str) -> list[str]:
    return list(dict.fromkeys(mention.name for mention in metrics(text) if mention.name in CLOCKS))


def subjects(text: str) -> list[str]:
    """What a credit in these words would be for."""
    return [*clocks_named(text), *(["uptime"] if UPTIME.search(text) else [])]


def priorities(text: str) -> list[Mention]:
    """The priorities in a sentence. Beside a code such as P1, a word such as "critical" only describes it."""
    found = list(_PRIORITY.finditer(text))
    coded = list(_spanned(text, [one for match in found if match["family"] for one in _levels(match)]))
    numbered = [Mention(*match.span(), _name(match)) for match in found if match["chinese"]]
    return coded or numbered or [Mention(*match.span(), _name(match)) for match in found if _grades(match)]


def _spanned(text: str, levels: list[Mention]) -> Iterator[Mention]:
    """With the P3 of "P2-P4". Each level of a range stands where the whole range does."""
    for one, other in pairwise(levels):
        first, last = one.name[-1], other.name[-1]
        is_range = re.fullmatch(_THROUGH, text[one.end : other.start]) and (first + last).isdigit()
        between = range(int(first), int(last)) if is_range else ()
        yield from [Mention(one.start, other.start, f"{one.name[:-1]}{level}") for level in between] or [one]
    yield from levels[-1:]


def _grades(word: re.Match[str]) -> bool:
    """Whether a word such as "high" is said of a ticket."""
    before, after = word.string[: word.start()], word.string[word.end() :]
    is_a_name = word[0].istitle() and (re.match(r" \d", after) or _BEFORE_A_GRADE.search(before))
    is_last = after[:1] in ",;)" and re.search(r"(?: for |(?:minute|hour|day)s? \()$", before)
    return bool(_GRADES_A_TICKET.match(after) or is_a_name or (is_last and word[0] != "standard"))


def _levels(match: re.Match[str]) -> Iterator[Mention]:
    """Each level of "Severity 1, 2 and 3"."""
    yield Mention(*match.span(), _name(match))
    end = match.end()
    while len(match["family"]) > 1 and (more := _MORE_LEVELS.match(match.string, end)):
        yield Mention(*more.span(1), _name(match, more[1]))
        end = more.end()


def leading_priority(text: str) -> tuple[Mention, bool] | None:
    """The priority that begins a row or a heading, and whether it is a code rather than a word."""
    match = _PRIORITY.match(text)
    if not match:
        return None
    if match["grade"] and (code := re.match(r" ?[(/–—-] ?", text[match.end() :])):
        inner = _PRIORITY.match(text, match.end() + code.end())
        match = inner if inner and inner["family"] else match
    return Mention(0, match.end(), _name(match)), bool(match["family"] or match["chinese"])


def synonyms(text: str) -> Iterator[tuple[str, str]]:
    """The word and the code in each "P1 (Critical)" or "Critical - P1"."""
    for one, other in pairwise(_PRIORITY.finditer(text)):
        code, word = (one, other) if one["family"] else (other, one)
        joined = re.fullmatch(r" ?[(/–—-] ?", text[one.end() : other.start()])
        if joined and code["family"] and not word["family"] and not word[0].islower():
            yield _name(word), _name(code)


def _name(match: re.Match[str], level: str | None = None) -> str:
    if not match["family"]:
        return match[0].capitalize() if match["grade"] else match[0].replace(" ", "")
    level = level or match["level"]
    written = match["family"].lower()
    family = _FAMILIES.get(written.rstrip("."), f"{written.title()} ")
    return family + _LEVELS.get(level.lower(), level)
