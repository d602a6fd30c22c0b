"""The customer's time to claim a credit, as opposed to the provider's time to pay it."""

import re
from collections.abc import Iterator
from fractions import Fraction

from adapters.contracts.figures import Found, Statement
from adapters.contracts.gate import is_one_case
from adapters.contracts.proposal import ClaimWindow, cite
from adapters.contracts.quantities import Duration
from adapters.contracts.vocabulary import CREDIT, UPTIME, words

_CLAIMS = words(
    r"\bassert|"
    r"\bclaim|\brequest|\bappl(?:y for|y within|ication)|\bnotif(?:y|ies)|\bask|\bsubmit|^send"
    r"|\bcontact|\bemail"
    r"|\b(?:open|file|raise|log) an?\b"
)
_PROVIDER_ACTS = words(
    r"\b(?:issued?|appl(?:y(?! for|.within)|ied)|pa(?:y|id)|process(?:ed)?|review(?:ed)?|validated?|respond"
    r"|evaluated?|credited|expires?|determine|decide|acknowledge|resolve|answer|verif(?:y|ied)|confirm)\b"
)
_CLAIM_FOLLOWS = words(
    r"(?:[^,;]{0,70} to |[^;]{0,70}, \w+(?: \w+)? (?:must|shall) |之?内.{0,16})(?:claim|request|submit|申请"
    r"|提出|索赔|主张)"
)
_DEADLINE = words(
    r"(?:\bin|within|later than|more than|has|have|(?:window|period|deadline)(?: is| of)?|[一-鿿:|]) ?"
    r"(?:\| )?$"
)
_CYCLES = words(
    r"(?:by|before|later than) the end of the (?:(?:calendar )?month|billing \w+) (?:following|after)|"
    r"(?:by|before|later than) the end of the (next|following|first|second|third) (?:monthly )?"
    r"(?:billing (?:cycle|period|month)|(?:calendar )?month)|within (one|two|three) "
    r"(?:\(\d\) )?billing cycles?"
)
_STARTS = {
    "month_end": words(
        r"(?:end|close|last day|expir\w+) of (?:(?!or )\w+ ){0,3}(?:month|billing|cycle)|month(?:'s)?[- ]end|"
        r"(?:after|following|of) the (?:\w+ )?(?:month|billing (?:cycle|period))\b"
        r"|月[末底]|(?:月[度份]?|服务周期)结束"
    ),
    "quarter_end": words(r"(?:end|close) of (?:\w+ ){0,3}quarter|quarter[- ]end|季度?(?:末|结束)"),
    "outage_end": words(
        r"end of (?:\w+ ){0,2}(?:outage|downtime|interruption)"
        r"|(?:failure|fault|outage|interruption|downtime) "
        r"(?:\w+ ){0,2}(?:corrected|cleared|ended|ends|resolved)"
    ),
    "other": words(
        r"end of|(?:of|after|from|following) (?:[\w']+ ){0,5}(?:invoice|report|statement|resol|clos|aware"
        r"|bill)|结束|收到|解决|次月"
    ),
    "breach": words(
        r"incident|event|outage|down|unavailab|interrupt|disrupt|fail|breach|violat|occur|eligib|miss|issue"
        r"|ticket|^(?!.*\b(?:of|after|from|following)\b)"
    ),
}
_DAYS: dict[str, Fraction | int] = {"hour": Fraction(1, 24), "day": 1, "week": 7, "month": 1}
_OTHER_CLAIMS = words(r"terminat|cancel|\bdispute|warrant(?:y|ies)|indemn|money[- ]back")
_WILL = words(
    r"(?<!you )(?<!customer )(?<!client )\b(?:shall|will) (?:be )?(?:\w+ and )?"
    r"(?!(?:not|only|need|have|be|required|lose|forfeit)\b)"
)
_A_CLAIM = words(r"^(?:all |any |an? )?(?:SLA )?claims?\b|\b(?:submit|lodge|receive|have) (?:\w+ ){1,2}claim")
_ORDINALS = {"second": 2, "two": 2, "third": 3, "three": 3}
_PROVIDER = words(r"\b(?:we|provider|supplier|vendor) (?:ha(?:s|ve)|(?:will|shall) (?:\w+ ){1,5}within) $")


def read_claim_windows(said: list[Statement]) -> list[Found[ClaimWindow]]:
    """A time to report an outage counts only where there is none to claim."""
    found = list(_deadlines(said))
    return [one for one in found if re.search(r"(?i)claim|request", one.term.quote)] or found


def _deadlines(said: list[Statement]) -> Iterator[Found[ClaimWindow]]:
    for statement in filter(_is_about_claims, said):
        passage, text = statement.passage, statement.passage.text
        if (cycles := _CYCLES.search(text)) and _is_claimed(text[: cycles.start()]):
            count = _ORDINALS.get((cycles[1] or cycles[2] or "").lower(), 1)
            yield statement.found(ClaimWindow(cycles=count, **cite(passage)))
        for figure in statement.figures:
            if (time := figure.time) and figure.value and _is_a_deadline(text, time):
                is_chinese = re.search("[一-鿿]", text)
                start_words = re.split(r"[,;]| (?:and|with|by|to) ", text[time.end :])[0]
                around = text[: time.start][-16:] if is_chinese else start_words
                start = next((name for name, pattern in _STARTS.items() if pattern.search(around)), "other")
                count = int(figure.value * _DAYS[time.unit])
                length = {"months" if time.unit == "month" else "days": count, "business_days": time.business}
                window = ClaimWindow.model_validate({**length, "after": start, **cite(passage)})
                yield statement.found(window, figure)


def _is_about_claims(statement: Statement) -> bool:
    text, setting = statement.passage.text, statement.passage.setting
    names_one = CREDIT.search(f"{text} {setting}") or re.search(r"(?i)\bclaim|\brequest|申请", text)
    is_bare = _A_CLAIM.search(text) or "claim" in setting.lower()
    is_named = (statement.on_credits and names_one) or is_bare or (UPTIME.search(text) and "claim" in text)
    return bool(is_named) and not is_one_case(text) and not _OTHER_CLAIMS.search(f"{text} {setting}")


def _is_a_deadline(text: str, time: Duration) -> bool:
    before = text[: time.start].rpartition(";")[2]
    days = Fraction(time.count or 0) * _DAYS.get(time.unit, 0)
    is_whole = days and not days % 1 and not (time.business and time.unit != "day")
    if not is_whole or not _DEADLINE.search(before[-30:]) or _PROVIDER.search(before):
        return False
    return bool(_CLAIM_FOLLOWS.match(text, time.end)) or _is_claimed(before)


def _is_claimed(before: str) -> bool:
    """Whether the last act before a deadline is the customer's claim, and not the provider's answer."""
    promised, acts = _WILL.split(before), _PROVIDER_ACTS.split(before)
    is_conditional = re.search(r"(?i)\b(?:if|unless|provided|must|upon)\b", promised[-1])
    return bool(_CLAIMS.search(min(promised[-1], acts[-1], key=len)) and (is_conditional or not promised[1:]))
