"""The customer's time to claim a credit, as opposed to the provider's time to pay it."""

import re
from collections.abc import Iterator

from adapters.contracts.figures import Found, Statement
from adapters.contracts.proposal import ClaimWindow, cite
from adapters.contracts.quantities import Duration
from adapters.contracts.vocabulary import CREDIT, UPTIME, words

_CLAIMS = words(
    r"\bassert|"
    r"\bclaim|\brequest|\bappl(?:y for|ication)|\bnotif(?:y|ies)|\bask|\bsubmit|\bcontact|\bemail"
    r"|\bopen an?\b"
)
_PROVIDER_ACTS = words(
    r"\b(?:issued?|appl(?:y(?! for)|ied)|pa(?:y|id)|process(?:ed)?|review(?:ed)?|validated?|respond"
    r"|evaluated?|credited|expires?|determine|decide|acknowledge|resolve|answer|verif(?:y|ied)|confirm)\b"
)
_CLAIM_FOLLOWS = words(
    r"(?:[^,;]{0,70} to |[^;]{0,70}, \w+(?: \w+)? (?:must|shall) |之?内.{0,16})(?:claim|request|submit|申请"
    r"|提出|索赔|主张)"
)
_DEADLINE = words(
    r"(?:within|later than|more than|has|have|(?:window|period|deadline)(?: is| of)?|[一-鿿:|]) ?(?:\| )?$"
)
_CYCLES = words(
    r"(?:by|before|later than) the end of the (?:(?:calendar )?month|billing \w+) (?:following|after)|"
    r"(?:by|before|later than) the end of the (next|following|first|second|third) (?:monthly )?"
    r"(?:billing (?:cycle|period|month)|(?:calendar )?month)|within (one|two|three) "
    r"(?:\(\d\) )?billing cycles?"
)
_STARTS = {
    "month_end": words(
        r"(?:end|close|last day) of (?:\w+ ){0,3}(?:month|billing)|month(?:'s)?[- ]end|"
        r"(?:after|following|of) the (?:\w+ )?month\b|月[末底]|(?:月[度份]?|服务周期)结束"
    ),
    "quarter_end": words(r"(?:end|close) of (?:\w+ ){0,3}quarter|quarter[- ]end|季度?(?:末|结束)"),
    "outage_end": words(
        r"end of (?:\w+ ){0,2}(?:outage|downtime|interruption)|(?:failure|outage|interruption|downtime) "
        r"(?:\w+ ){0,2}(?:corrected|ended|ends|resolved)"
    ),
    "other": words(
        r"end of|(?:of|after|from|following) (?:[\w']+ ){0,5}(?:invoice|report|statement|resol|clos|aware"
        r"|month|bill)|结束|收到|解决|次月"
    ),
}
_ORDINALS = {"second": 2, "two": 2, "third": 3, "three": 3}
_PROVIDER = words(r"\b(?:we|provider|supplier|vendor) (?:ha(?:s|ve)|(?:will|shall) (?:\w+ ){1,5}within) $")


def read_claim_windows(said: list[Statement]) -> Iterator[Found[ClaimWindow]]:
    for statement in filter(_is_about_claims, said):
        passage, text = statement.passage, statement.passage.text
        if (cycles := _CYCLES.search(text)) and _is_claimed(text[: cycles.start()]):
            count = _ORDINALS.get((cycles[1] or cycles[2] or "").lower(), 1)
            yield statement.found(ClaimWindow(cycles=count, **cite(passage)))
        for figure in statement.figures:
            if (time := figure.time) and figure.value and _is_a_deadline(text, time):
                is_chinese = re.search("[一-鿿]", text)
                around = text[: time.start][-16:] if is_chinese else re.split("[,;]", text[time.end :])[0]
                start = next((name for name, pattern in _STARTS.items() if pattern.search(around)), "breach")
                count = int(figure.value) * (7 if time.unit == "week" else 1)
                fields = {
                    "months" if time.unit == "month" else "days": count,
                    "after": start,
                    **cite(passage),
                }
                yield statement.found(
                    ClaimWindow.model_validate({**fields, "business_days": time.business}), figure
                )


def _is_about_claims(statement: Statement) -> bool:
    text = statement.passage.text
    names_one = CREDIT.search(text + statement.passage.lead_in) or re.search(
        r"(?i)\bclaim|\brequest|申请", text
    )
    is_bare = re.match(r"(?i)(?:all |any |an? )?(?:SLA )?claims?\b", text) or (
        UPTIME.search(text) and "claim" in text
    )
    is_other = re.search(r"(?i)terminat|cancel|\bdispute", text)
    return bool((statement.on_credits and names_one) or is_bare) and not is_other


def _is_a_deadline(text: str, time: Duration) -> bool:
    before = text[: time.start].rpartition(";")[2]
    is_whole = time.count and not time.count % 1 and time.unit in ("day", "week", "month")
    if not is_whole or not _DEADLINE.search(before[-30:]) or _PROVIDER.search(before):
        return False
    return bool(_CLAIM_FOLLOWS.match(text, time.end)) or _is_claimed(before)


def _is_claimed(before: str) -> bool:
    """Whether the last act before a deadline is the customer's claim, and not the provider's answer."""
    acts = list(_PROVIDER_ACTS.finditer(before))
    rest = before[acts[-1].end() :] if acts else before
    is_promised = acts and re.search(
        r"(?i)\b(?:shall|will) (?:be )?(?:\w+ and )?$", before[: acts[-1].start()]
    )
    is_conditional = re.search(r"(?i)\b(?:if|unless|provided|must|upon)\b", rest)
    return bool(_CLAIMS.search(rest) and (is_conditional or not is_promised))
