"""Sets a mail's own words apart from the earlier mail that it quotes or forwards."""

import re
from dataclasses import dataclass

from adapters.files.layout import tidy
from adapters.files.mail.letter import Letter, header_block, opens_mail

_FORWARD_SUBJECT = re.compile(
    r"(\[[^\]]{0,40}\]\s*)*\[?(fwd?|wg|rv|tr|enc|转发|轉寄|轉發|転送|전달)\s*[:：]", re.I
)
_FORWARD_MARK = re.compile(
    r"[-=_—\s]*+(begin forwarded message|forwarded (message|e?-?mail)( from .*)?"
    r"|转发的?(邮件|消息)(信息|内容)?"
    r"|(下面是被|以下是)转发的邮件|轉寄的?郵件|転送(された)?メッセージ|(inicio del )?mensaje reenviado"
    r"|weitergeleitete nachricht|anfang der weitergeleiteten nachricht|message transféré"
    r"|début du message (réexpédié|transféré)|mensagem encaminhada)[-=_—:：\s]*+",
    re.IGNORECASE,
)
_ORIGINAL_MARK = re.compile(
    r"[-=_—]{2,}+\s*(original (message|e?-?mail)|reply message|原始邮件|原始郵件"
    r"|(回复的)?原邮件(信息)?|邮件原件|mensaje original"
    r"|ursprüngliche nachricht|message d'origine|mensagem original|元のメッセージ)\s*[-=_—]{2,}+"
    r"|[-#\s]*+(please )?(type your )?reply above this line[-#.\s]*+",
    re.IGNORECASE,
)
_WROTE = re.compile(
    r"(\b(wrote|writes|escribió|a écrit|escreveu|ha scritto|napisał\(?a?\)?)|\b(schrieb|schreef)\b.{0,150}"
    r"|写道|寫道|書きました|작성|пишет|написал\(?а?\)?|<[^<>@\s]+@[^<>\s]+>)\s*[:：]$",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(On|At|El|Le|Am|Em|Il|Op) .*\d|在.*\d|\d{4}[-/年]")
_STAMP = re.compile(r"\d:\d\d|\S@\S")
_RULE = re.compile(r"[-_=—]{5,}")
# ">50 units failed" and ">= 4 hours" are the writer's own.
_QUOTED = re.compile(r" {0,3}>(?![\d=$€£¥])")


@dataclass(frozen=True)
class Body:
    own: str
    quoted: str = ""
    forwarded: Letter | None = None


def split_history(text: str, subject: str) -> Body:
    lines = text.split("\n")
    is_forward = bool(_FORWARD_SUBJECT.match(subject))
    own: list[str] = []
    quoted: list[str] = []
    rest: list[str] = []
    forwarded = None
    number = 0
    while number < len(lines):
        line = lines[number]
        bare = line.lstrip("> ") if is_forward and not quoted else line.strip()
        marked = bool(_FORWARD_MARK.fullmatch(bare))
        if marked or _ORIGINAL_MARK.fullmatch(bare) or opens_mail(lines, number):
            rest = lines[number:]
            forwarded = _forwarded(rest) if marked or is_forward else None
            break
        length = _attribution_length(lines, number)
        if length and not _is_quoted_next(lines, number + length):
            rest = lines[number:]
            break
        (quoted if length or _QUOTED.match(line) else own).extend(lines[number : number + (length or 1)])
        number += length or 1
    while own and (not own[-1].strip() or (rest and _RULE.fullmatch(own[-1].strip()))):
        own.pop()
    if is_forward and quoted and not rest and (forwarded := _forwarded(quoted)):
        quoted = []
    return Body(tidy("\n".join(own)), tidy("\n".join(quoted + ([] if forwarded else rest))), forwarded)


def _attribution_length(lines: list[str], number: int) -> int:
    """How many lines "On Monday, Ann wrote:" takes here, if it starts here."""
    first = lines[number].strip()
    if not first or len(first) > 300 or _QUOTED.match(first):
        return 0
    if _WROTE.search(first):
        # "On 3 May your engineer wrote:" may lead into a quotation of one line, with the complaint after it.
        return int(bool(_STAMP.search(first)) or _is_quoted_next(lines, number + 1))
    if _OPENING.match(first) and _STAMP.search(first) and not first.endswith((".", "!", "?", "。")):
        for length in (2, 3):
            wrapped = [line.strip()[:300] for line in lines[number : number + length]]
            if all(wrapped) and not _OPENING.match(wrapped[-1]) and _WROTE.search(" ".join(wrapped)):
                return length
    return 0


def _is_quoted_next(lines: list[str], number: int) -> bool:
    return bool(_QUOTED.match(next((line for line in lines[number : number + 4] if line.strip("> ")), "")))


def _forwarded(lines: list[str]) -> Letter | None:
    for start, line in enumerate(lines[:5]):
        depth = re.match(r"(> ?)*", line)
        prefix = re.compile(rf"^(> ?){{0,{depth[0].count('>') if depth else 0}}}")
        if header_block([prefix.sub("", text) for text in lines[start : start + 30]], 0):
            plain = [prefix.sub("", text) for text in lines[start:]]
            headers, end = header_block(plain, 0) or ({}, 0)
            return Letter(headers, "\n".join(plain[end:]))
    return None
