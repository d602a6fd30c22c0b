"""Which words of an answer are its writer's: those that are in no earlier message of the thread."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

COMPARED = 50_000
"""Characters, from the start of each text."""

_REPLY_SUBJECT = re.compile(
    r"\s*(\[[^\]]{0,40}\]\s*)*(re|aw|sv|vs|antw|odp|res|rif|r|ynt|vá|απ|отв|ответ|回复|答复|回覆|答覆|返信|회신)"
    r"(\[\d+\])?\s*[:：]",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.?!:])\s+|(?<=[。？！：])")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
# What a mail program adds when it turns HTML into text.
_RESIDUE = re.compile(r"<(https?|mailto|tel):[^<>\s]*+>|\[(cid|image):[^\[\]]*+\]")
_LABELLED = re.compile(r"\*?[^\W\d][\w -]{0,20}\*?[:：]")
_TIME = re.compile(r"\d[:.]\d\d")
_FOOTER = re.compile(
    r"\b(intended (solely |only )?(for|recipient)|(e-?mail|message)\b.{0,60}\bconfidential|unsubscribe"
    r"|registered (in|office)|originated from outside|external (e-?mail|sender))|保密信息",
    re.IGNORECASE,
)
_DISTINCTIVE_WORDS = 3
_ECHO_WORDS = 6
_MAILS_COMPARED = 20


def is_reply_subject(subject: str | None) -> bool:
    return bool(_REPLY_SUBJECT.match(subject or ""))


@dataclass(frozen=True)
class _Earlier:
    sentences: list[str]
    """Each as its bare words, with a space on either side."""
    whole: str

    @classmethod
    def of(cls, text: str) -> "_Earlier":
        text = text[:COMPARED]
        return cls([bare for line in _lines(text) for _, bare in _sentences(line)], _bare(text))

    def is_repeated_in(self, bare: str) -> bool:
        repeated = sum(len(sentence) for sentence in self.sentences if sentence in bare)
        return 2 * repeated > sum(map(len, self.sentences))


def own_words(text: str, quoted: str, ours: Sequence[str], theirs: Sequence[str]) -> str:
    """`text` and `quoted` are as the mail's layout parts them. The others are the thread's earlier texts."""
    by_us, by_them = ([_Earlier.of(one) for one in texts] for texts in (ours, theirs))
    # People do say the same thing twice, so only our words are taken out of theirs.
    said = " ".join(one.whole for one in by_us)
    lines = [line for line in text[:COMPARED].split("\n") if not _is_echo(line, said)]
    earlier = [*by_us, *by_them]
    mails = _mails(quoted[:COMPARED], " ".join(one.whole for one in earlier))
    typed = [line for mail in islice(mails, _MAILS_COMPARED) for line in _typed_into(mail, earlier)]
    return "\n".join(["\n".join(lines) + text[COMPARED:], *typed]).strip()


def _is_echo(line: str, said: str) -> bool:
    bare = _bare(line)
    return len(bare.split()) >= _ECHO_WORDS and bare in said


def _typed_into(mail: list[str], earlier: Sequence[_Earlier]) -> Iterator[str]:
    """Nothing, unless we hold the mail: in one that we never saw, every word would look new."""
    whole = _bare(" ".join(mail))
    if not any(one.is_repeated_in(whole) for one in earlier):
        return
    held = " ".join(one.whole for one in earlier)
    sentences = {sentence for one in earlier for sentence in one.sentences}
    last, in_footer = " ", False
    for line in mail:
        new, parts = [], _sentences(line)
        for sentence, bare in parts:
            # A bare "No" is in many a text, so it is old only where it stood.
            is_long = len(bare.split()) >= _DISTINCTIVE_WORDS
            if not (bare in sentences or (bare if is_long else last + bare[1:]) in held):
                new.append(sentence)
            last = bare
        # Our mail server may add one to what we sent, and theirs to what they got.
        in_footer = bool(line) and (in_footer or bool(_FOOTER.search(" ".join(new))))
        if new and not in_footer:
            yield line if len(new) == len(parts) else " ".join(new)


def _mails(quoted: str, held: str) -> Iterator[list[str]]:
    """The lines of each mail in a history, without the headers or the "… wrote:" above them."""
    lines, number = _lines(quoted), 0
    mail: list[str] = []
    while number < len(lines):
        length = _heading_length(lines[number : number + 12])
        if length and _bare(" ".join(lines[number : number + length])) not in held:
            yield mail
            mail = []
            number += length
        else:
            mail.append(lines[number])
            number += 1
    yield mail


def _heading_length(lines: list[str]) -> int:
    """Told by its shape, which is the same in every language."""
    first = lines[0]
    if len(first) > 4 and first.startswith(("--", "__")) and first.endswith(("--", "__")):
        return 1
    labelled = next((number for number, line in enumerate(lines) if not _LABELLED.match(line)), len(lines))
    if labelled >= 3 and any("@" in line or _TIME.search(line) for line in lines[:labelled]):
        return labelled
    for length in (1, 2) if any(map(str.isdigit, first)) or "@" in first else ():
        joined = " ".join(lines[:length])
        if joined.endswith((":", "：")) and ("@" in joined or _TIME.search(joined)):
            return length
    return 0


def _lines(text: str) -> list[str]:
    return [line.lstrip("> \t").rstrip() for line in text.split("\n")]


def _sentences(line: str) -> list[tuple[str, str]]:
    return [(part, bare) for part in _SENTENCE.split(_RESIDUE.sub("", line)) if (bare := _bare(part)).strip()]


def _bare(text: str) -> str:
    return f" {' '.join(_WORD.findall(_RESIDUE.sub('', text).casefold()))} "
