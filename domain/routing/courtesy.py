"""Thanks and receipts. A text is one only if every word of it is accounted for."""

import re

from domain.routing.wording import is_reply_subject

_LONGEST = 600
_SIGNATURE_LINES = 6

_KINDNESS = (
    r"((very |really )?(quick|fast|prompt|swift|speedy|kind) )?"
    r"(help|support|reply|response|answer|update|visit|fix|repair|refund|replacement|credit|call|time"
    r"|assistance|service|work|info(rmation)?|confirmation|confirming|everything|letting (me|us) know"
    r"|(sorting|fixing|resolving) (it|this|that)( out)?|getting back to (me|us))"
)
_COURTESIES = re.compile(
    r"\b((many |big )?(thanks|thank you|thankyou|thx|ty|cheers)( (so|very) much| a lot| again| all)*"
    rf"( for (all )?((the|your) )?{_KINDNESS})?|(much |greatly )?appreciated?( it)?"
    r"|((well|safely|duly) )?(received|noted)( with thanks)?|got it|understood|acknowledged|will do|ok(ay)?"
    r"|(all|everything)( is|'s)? (good|well|fine|set|sorted|working|clear)"
    r"|((it|that|this|everything)( is|'s)? |(problem|issue)( is)? )?(works|worked|fixed|solved|resolved"
    r"|sorted)( fine| perfectly| well)?( again)?|(it|everything)( is|'s) working( fine| perfectly)?( again)?"
    r"|that (answers|did|fixed|solved) (it|my question)|that helps|sounds good"
    r"|you (can|may) close (it|this|the (case|ticket))"
    r"|(muchas )?gracias|recibido|todo bien|merci( beaucoup| bien)?|bien reçu|(vielen "
    r"|besten )?danke?( schön)?|alles (gut|klar)|erhalten|(muito )?obrigad[oa]|recebido|grazie( mille)?"
    r"|ricevuto|bedankt|dank (u|je)( wel)?|tack|takk?|kiitos|dziękuję|спасибо( большое)?|teşekkürler"
    r"|감사합니다)\b|(非常|十分)?(谢谢|謝謝|感谢|感謝|多谢)(你们|[你您])?(的(帮助|支持|回复))?|已?收到|好的"
    r"|明白|知道了|辛苦|(问题)?已经?解决|没问题|ありがとう(ございま(す|した))?|承知しました|[👍🙏👌]"
)
_FILLERS = re.compile(
    r"\b(hi|hello|dear|team|all|great|perfect|excellent|super|brilliant|now|and|(best|kind|warm) (regards"
    r"|wishes)|regards|best|sincerely|have a (nice|good|great) (day|weekend)|sent from my \w+|[a-z]+-\d+"
    r"|hola|saludos|bonjour|cordialement|hallo|(viele|beste) grüße)\b|[你您]好|[了啦哈]"
    r"|[🙂😊\U0001f3fb-\U0001f3ff\ufe0f]"
)
_PUNCTUATION = re.compile(r"[\s.,!:;)\[\]。，！、~–—-]*")
_GREETING = re.compile(r"^((?i:hi|hello|dear|thanks|thank you)),? [A-Z][a-z]+(?=[,.!]|$)", re.MULTILINE)
_SIGN_OFF = re.compile(r"^(--|((best|kind|warm) )?(regards|wishes)|best|sincerely),?$", re.I | re.M)
_DETAIL = re.compile(r"[A-Z][a-z]*\.?|\S*[\d@]\S*|www\.\S+|Tel:?|[A-Z]:|[|&,·]|of|GmbH|LLC")


def is_courtesy(text: str, subject: str | None = None, author: str | None = None) -> bool:
    """A subject of the writer's own may hold the complaint, so it counts too, but never as the thanks."""
    whole = text if is_reply_subject(subject) else f"{subject or ''}\n{text}"
    if len(whole) > _LONGEST or not _COURTESIES.search(text.casefold().replace("’", "'")):
        return False
    words = _GREETING.sub(r"\1", _unsigned(whole)).casefold().replace("’", "'")
    rest, courtesies = _COURTESIES.subn(" ", words)
    names = set(re.findall(r"\w+", (author or "").casefold()))
    rest = re.sub(r"\w+", lambda word: "" if word[0] in names else word[0], _FILLERS.sub(" ", rest))
    return courtesies > 0 and bool(_PUNCTUATION.fullmatch(rest))


def _unsigned(text: str) -> str:
    if sign_off := _SIGN_OFF.search(text):
        below = text[sign_off.end() :].strip()
        is_short = below.count("\n") < _SIGNATURE_LINES
        if is_short and all(_DETAIL.fullmatch(word.rstrip(",")) for word in below.split()):
            return text[: sign_off.start()]
    return text
