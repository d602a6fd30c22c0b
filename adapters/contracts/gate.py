"""What can qualify a figure. A term stands only if it accounts for every such word that bears on it."""

import re
from collections.abc import Iterable

from adapters.contracts.vocabulary import metrics, priorities, words
from domain.text import count_words

BUSINESS_TIME = words(
    r"\b(?:business|working|office|support|service|extended) (?:hours|days?)\b|\b(?:8|9|10|12) ?[x×*/] ?5\b"
    r"|\b5 ?[x×*] ?\d|\d ?[ap]\.?m\b|\d:\d\d ?[-–]|\bmon(?:day)?\W{1,3}(?:to |through )?fri|\(business\)"
    r"|hours of operation|^in[- ]hours$"
    r"|\bw(?:eek|ork)days\b|\b(?:within|during) th[eo]se (?:hours|times)|工作时[间段]|工作日"
)
ROUND_THE_CLOCK = words(
    r"\b24 ?[x×*/] ?7|(?<!\d)7 ?[x×*] ?24|a?round[- ]the[- ]clock|24 hours a day|at all times|全天"
    r"|, any day\b|\(at any time\)|any time of day|day (?:or|and) night|\b(?:calendar|clock"
    r"|elapsed) (?:hours?|days?)|自然日"
)
WEEKDAYS_ONLY = words(r"\b24 ?[x×*/] ?5\b")
ASPIRATION = words(
    r"\b(?:reasonable|best)[- ](?:efforts?|endeavou?rs)|\b(?:aims?|strives?|endeavou?rs?|try|attempts?"
    r"|seeks?) to|\bgoals?\b|尽力|力争|争取|尽量"
)
DISCLAIMER = words(
    r"\bnon-?binding|\bnot (?:legally |contractually )?(?:binding|contractual|guaranteed"
    r"|(?:a )?(?:commitment|guarantee)s?)"
    r"|\b(?:targets?|objectives?|goals?|estimates?|guidance|guidelines?) only|\bindicative\b|\baspirational"
    r"|\bonly (?:targets|objectives|goals|estimates)|仅供参考|仅为(?:参考|目标)|不构成承诺|非承诺"
    r"|不具有?约束力"
)
EXAMPLE = words(
    r"^\W*(?:\w+ ){0,3}(?:example|for instance|illustrat|suppose\b|e\.g\.)|^.{0,4}(?:例如|举例|示例)"
)
OTHER_WORK = words(
    r"\bpatch|vulnerab|backup|disaster|\brecovery\b(?! time)|^security(?! (?:issue|report))|\bR[TP]O\b"
    r"|latency|\b(?:API|page|server|query) (?:load|respon)|privacy|data (?:subject|protection|breach)"
    r"|personal data|^(?:support |incident )?escalation|\bdisputes?\b|^(?:\w+ )?maintenance(?! (?:and|&))"
    r"|disclosure|\binvoice|\baudit|\bterminat|争议|解除|\b(?:security|software|firmware|product) "
    r"(?:updates?|fix)"
)
_QUALIFIERS = {
    "example": EXAMPLE,
    "condition": words(
        r"\b(?:if|unless|provided that|(?:so|as) long as|depend\w+ (?:up)?on|var(?:y|ies)|otherwise"
        r"|(?:up)?on request|optional|negotia\w+)\b|\bwhen [^,]{0,80}\b(?:deployed|using|configured|run)"
    ),
    "denial": words(
        r"\b(?:fails?|failed|failure) to\b|\bun(?:resolved|answered)|\b(?:no|without an?) "
        r"(?:response|reply|obligation)|(?:\bnot|n't|cannot) (?:been |be |yet )?(?:respon|repl|resol|acknowl"
        r"|fixed|restor|receive|required|oblig|meet|(?:\w+ )?(?:guarantee|promise|warrant)\b)|未能?在"
        r"|[仍尚]?未(?:解决|响应|恢复)"
    ),
    "record": words(
        r"^(?:Jan|Febr)uary$|^(?:March|April|May|June|July|August|\w+(?:em|to)ber)$(?<!member)|"
        r"(?<!monthly )\baverag|\bmean time|\bmedian|\bhistor|track record|designed for|^\w+ 20\d\d$"
        r"|\btypical|\busually|~ ?9[\d.]+ ?%"
        r"|\bpreviously|\bachieved|\bMTT[AR]\b|\b(?:last|past) (?:year|quarter|month|\d)|^"
        r"(?:actual|current)\b(?! availability\b.)|平均"
    ),
    "another party": words(
        r"\bcompetitors|^please (?:respond|repl)|\b(?:customer|client|licensee|subscriber|buyer|reseller"
        r"|you)(?:s|'s \w+)? (?:shall|must|will|should|agrees? to|(?:is|are) \w+ to) (?:\w+ly )?(?:respond"
        r"|repl|acknowledge|answer|resolve|fix|update|provide|confirm|maintain|pay an?\b)|\b(?:vendors"
        r"|providers|partners) (?:that|which|who)\b|\bwhich (?:offer|provide|guarantee)s|\bupstream"
        r"|^third[- ]party (?:\w+ )?(?:dependenc|provider|service)|^(?:\w+ )?dependencies"
        r"|甲方(?:应|须|需)|\b(?:our|its) (?:\w+ ){0,2}(?:provider|supplier|host)s? (?:\w+ )?"
        r"(?:guarantee|offer|commit|provide)"
    ),
    "other hours": words(
        r"\b(?:outside(?: of)?|after|out[- ]of|off|non)[- ](?:\w+[- ]){0,2}hours|\bdouble[ds]?\b|非工作时"
        r"|(?<!excluding )(?<!except )(?<!including )(?<!day or )(?<!day and )\b(?:weekends?|nights?)\b"
        r"|\bon (?:\w+ )?holidays"
        r"|^\W*(?:\w+ ){0,3}holiday|\bon (?:satur|sun)days?\b(?! ?(?:[-–]|to|through))"
    ),
    "channel": words(
        r"(?s)^(?!.*(?:mail|ticket|portal|writing|on.?line)).*(?:phone|\bchat\b|hotline|forum|\bletter)"
        r"|\b(?:can|may) be escalated"
    ),
    "other period": words(
        r"\bweek(?:ly)?\b(?<!a week)(?<!per week)(?<!within one week)|\bdaily\b"
        r"|(?<!within )\b(?:90|7|365)[- ]day"
    ),
    "other measure": words(
        r"durab|持久|\bsuccess|\berror rate|accura|\bdeliver(?:y|ed)\b|packet|percentile|satisf|complian"
    ),
}
STARTS_THE_CLOCK = words(
    r"\b(?:of|from|after|following|upon) (?:[\w']+ ){0,4}(?:receipt|receiv|report|submi|noti|creat|logg|open"
    r"|request|aware|detect|identif|escalat|acknowledg)\w*"
    r"(?:(?! (?:and|within|during|if|unless|when|outside|on) )[\w ])*"
)
_UNLESS_AGREED = words(r"^unless (?:otherwise agreed|agreed otherwise)[^,]{0,60},")
"""It holds for any term of any contract."""
_IDLE = words(
    r"\b(?:over|an?|the|and|or|of|in|on|at|to|for|by|is|are|be|will|we|within|under|up|less|than|not?|later"
    r"|more|least|m(?:ax|in)(?:imum)?|once|every|each|per|sooner|faster|immediate(?:ly)?|event|exceed|times?"
    r"|first|initial|status|target(?:ed)?|guaranteed?|sl[ao]|commercially|during|normal|regular|standard"
    r"|business|working|office|hours|days?|week(?:days)?|workdays|x|[ap]m|(?:mon|sun|fri|thu|thurs)(?:day)?"
    r"|through|via|with|e-?mail|ticket|portal|slack|phone|chat|support|priority|dedicated|communication"
    r"|issues?|all|incidents?|requests?|others?|(?:every|any)thing|else|only|plans?|tiers?|customers"
    r"|th[eo]se|coverage|available|intervals?|local|[mf]|uk|utc|gmt|[a-z]{1,2}[sde]t|[ep]t)\b"
)
_OPENS_WITH_A_CASE = words(
    r"(?:for|in|during|with|from|since|until|on|as of) (?!(?:each|every|any|all|an?|no|such|th[ie]se?|that"
    r"|case|addition|order|accordance|respect|return|(?:the )?(?:\w+ )?(?:event|purpose|term"
    r"|avoidance))s?\b)([^,:]{1,60}?)(?:,| we\b)|(\w+) (?:customers|accounts) (?:must|may|receive|get|have)"
)
_A_CASE = words(
    r"\b(?:for|in|on|to|across|with|during) (?:the |an? )?(?!(?:same|affected|applicable|given|all)\b)"
    r"((?:(?!the |each |every |any |an? )[\w-]+ ){1,4}(?:regions?|(?<!time )zones?|add-?ons?)\b"
    r"|(?:beta|trial|pilot|peak|(?-i:EU|EMEA|APAC|Europe|Asia|North America))\b(?!/))"
    r"|\b(?:customers|accounts|clients) (?:who (?:buy|purchase|run|choose)|with|on) ((?:[\w-]+ ?){1,4})"
    r"|\b(?:appl\w+ only to|only appl\w+ to|(?:ticket|request|incident)s (?:written in|from)) "
    r"((?:[\w-]+ ?){1,4})|^\w+s with ((?:[\w-]+ ){1,5})(?:have|get|are)\b|\(([\w ]{1,30}) only\)"
    r"|\b((?:multi|single)[- ](?:zone|region|AZ))\b|\b(?:raised|reported|made) by ((?:tele)?phone)(?! or|,)"
    r"|% (power|cooling)\b|\bexcept in ((?-i:[A-Z])\w+)|\b(new) customers|\bfor the first (\w+ tickets)"
)
_THE_WHOLE = words(
    r"^for service|\b(?:SLA|term|agreement|contract|period|months?|aggregate|uptime|unavailability"
    r"|downtime)\b"
)
_NOT_IN_FORCE = words(
    r"\b(?:uptime|availability) has been \d|"
    r"^(?:(?:customer|client|your)(?:'s)? (?:obligations|responsibilities|duties)|roadmap)\W*$|"
    r"\bwe (?!\w*eed)\w+ed\b|\b(?:do|will|shall) not (?:credit|refund) \d|\bno longer in\b|^previous\b"
    r"|\b(?:can|could|would|plans? to) (?:offer|include|allow)\b"
)
_ANY_CASE = words(
    r"\b(?:our|your|its|th[ie]se?|eligible|affected|pa(?:id|ying)|active|valid|subscri\w+|(?:up|down)-?time"
    r"|availab\w+|(?:service|month|calendar|level|outage|credit|claim|client|case|agreement|problem|error"
    r"|fault|production|severit|quarter|year|breach|miss|failure|receipt|customer|user|total|general)\w*)\b"
)


def is_one_case(text: str, known: Iterable[str] = ()) -> bool:
    """Whether a sentence is for some place, time or customers only. Those `known` by name do not count."""
    opening = _OPENS_WITH_A_CASE.match(text)
    found = [*([opening] if opening and not _THE_WHOLE.search(opening[0]) else []), *_A_CASE.finditer(text)]
    cases = [case for each in found for case in each.groups() if case and not priorities(f"{case}:")]
    names = [word for name in known for word in re.findall(r"\w{3,}", name)]
    for case in cases:
        if not says_no_more(_ANY_CASE.sub("", case), names) or re.search(r"(?i)20\d\d|phone", case):
            return True
    return bool(_NOT_IN_FORCE.search(text))


def qualifiers(texts: Iterable[str]) -> set[str]:
    texts = (_UNLESS_AGREED.sub("", each) for each in texts)
    return {kind for text in texts for kind, pattern in _QUALIFIERS.items() if pattern.search(text)}


def says_no_more(text: str, plans: Iterable[str], *understood: re.Pattern[str]) -> bool:
    """Whether every word beside a figure is understood. Any other might be a condition."""
    text = STARTS_THE_CLOCK.sub(" ", text)
    for plan in filter(None, plans):
        text = re.sub(re.escape(plan), " ", text, flags=re.IGNORECASE)
    for each in (*metrics(text), *priorities(text)):
        text = text[: each.start] + " " * (each.end - each.start) + text[each.end :]
    for known in (ASPIRATION, ROUND_THE_CLOCK, *understood):
        text = known.sub(" ", text)
    return count_words(text) <= 16 and not re.search(r"(?i)\b[a-z]+\b|%", _IDLE.sub("", text))
