"""Checks on a reply's form: its length, banned phrases and unfilled slots."""

import re
from collections.abc import Iterator

from domain.replies.kinds import ReplyKind
from domain.replies.problems import Problem, ProblemCode, problem
from domain.replies.rules import ReplyRules
from domain.text import Folded, Phrase, count_words

_FIELD = r"""(?:name|date|time|amount|number|company|product|link|url|email|phone|address|reason|id|agent
    |customer|signature|title|details|text)"""
_HAN_FIELD = (
    "(?:姓名|名称|名字|称呼|日期|时间|金额|单号|编号|链接|电话|邮箱|地址|原因|署名|填写|插入|待定|待补充)"
)
_SLOT = Phrase(rf"""
    (?<!- )\[(?:x|\d{{1,2}}[-–]\d{{1,2}})\]|\[
    (?! ?(?:x|sic|[^\]\n]{{0,20}}\d words|\.\.\.|\d{{1,3}}|external|ext|urgent|resolved|important|update
    |action required) ?\])
    (?![^\]\n]{{0,12}}[#a-z-] ?\d{{2}}[\w-]{{0,40}}\])(?=[^\]\n]{{0,200}}[^\s\d\].:#/-])
    [^\[\]\n]{{1,200}}\](?!\((?:https?:|mailto:|/))
    |\[ ?(?:_{{1,40}}|\.\.)? ?\](?<!- \[ \])
    |\{{\{{[^{{}}\n]{{0,80}}\}}\}}|\$?\{{[^{{}}\n":]{{0,60}}\}}|<<[^<>\n]{{1,60}}>>|«{_FIELD}»
    |<(?!/|(?:br|p|b|i|u|a|em|strong|div|span|ul|ol|li|hr|img|h\d|html|body|enter|tab|esc)\b)
    [^<>\n@:=\d ][^<>\n@:=\d]{{0,60}}(?<! )>
    |%[a-z_]{{3,40}}%|%\([a-z_]{{1,40}}\)s|(?<![\w%])%s\b|\|[a-z_]{{0,20}}name\||(?<!\w)\$[a-z_]{{0,20}}name\b
    |[【〔(](?!如|例如|含|包括|请提供)[^】〕)\n:\d]{{0,8}}{_HAN_FIELD}
    (?:[】〕]|(?<![的行准京地])\)(?<!北京时间\))(?<!当地时间\)))
    |\((?:insert|your|customer|agent|enter|add) (?:\w{{1,20}} ){{0,2}}{_FIELD}(?: here)?\)|\((?:name|date)\)
    |\binsert (?:\w{{1,20}} ){{0,3}}{_FIELD} here\b|\b(?:your )?{_FIELD} goes here\b|\byour name here\b
    |\b(?:first|last|customer|agent|company|your|client|order|product)_{_FIELD}\b(?![=@])
    |(?<![^\n])(?:dear|hi|hello) (?:(?:first|customer|client) ?)?name\b|(?<![^\n])your name$
    |(?<![\w\n])_{{3,40}}|(?<![^\n])_{{3,40}}(?=[^_\n])|\b(?:tbd|todo|lorem ipsum)\b
    |(?<![a-z\d-])x{{2,6}}(?![a-z\d]|[ -](?:xx|\d{{4}}))(?<!\nxx)|[$£€¥]x\b|\bdd/mm(?:/yy(?:yy)?)?
    |某某|×{{2,6}}
""")


def too_long(text: str, kind: ReplyKind, rules: ReplyRules) -> Problem | None:
    limit, words = rules.word_limit(kind), count_words(text)
    if limit is None or words < limit:
        return None
    return Problem(
        code=ProblemCode.TOO_LONG,
        message=f"The reply has {words} words, counting its subject and sign-off, and one of kind {kind} "
        f"must stay under {limit}. Cut at least {words - limit + 1}.",
    )


def banned_phrase(draft: Folded, kind: ReplyKind, rules: ReplyRules) -> Problem | None:
    return problem(
        ProblemCode.BANNED_PHRASE,
        (quote for phrase in rules.banned_in(kind) for quote in _uses(draft, phrase)),
        f"The reply uses a phrase that is banned for kind {kind}",
        "Say it plainly without the phrase.",
    )


def _uses(draft: Folded, phrase: str) -> Iterator[str]:
    """Whole words only, whatever spaces or punctuation stand between them within a sentence."""
    folded = Folded(phrase).text.strip()
    words = re.findall(r"[^\W_]+|[%$€£¥]", folded) or [folded]
    if folded and all(word in draft.text for word in words):
        pattern = r"[\s,'\"/_—–-]{0,4}".join(map(re.escape, words)) + "|" + re.escape(folded)
        opening = "(?<![a-z0-9])" if folded[0].isascii() and folded[0].isalnum() else ""
        closing = "(?![a-z0-9])" if folded[-1].isascii() and folded[-1].isalnum() else ""
        for found in re.finditer(f"{opening}(?:{pattern}){closing}", draft.text):
            yield draft.quote(*found.span())


def placeholder(draft: Folded) -> Problem | None:
    return problem(
        ProblemCode.PLACEHOLDER,
        draft.quotes(_SLOT),
        "The reply has an unfilled slot",
        "Fill it in or take it out.",
    )
