"""The cases in which the contract withholds its remedies."""

import re
from collections.abc import Iterator

from adapters.contracts.document import Document, Passage
from adapters.contracts.proposal import ProposedExclusion, cite
from adapters.contracts.vocabulary import words

CHANNEL = "non_authorized_channel"

_EXCLUDES = words(
    r"\bexclu(?:ded?|des|sions?)\b|\bnot (?:be )?(?:covered|eligible|entitled|apply|qualify|cover|payable"
    r"|available)|\bineligible"
    r"|\bno (?:service |SLA )?(?:credits?|remed)|\bvoid|\b(?:appl(?:y|ies)|available|covers?) only"
    r"|\bonly (?:appl|cover)"
    r"|\bonly\b.{0,120}\b(?:eligible|covered|qualif)|\boutside the scope|不适用|不享[受有]|不在.{0,12}范围"
    r"|不予|不承担|除外|仅适用|免责"
)
_SELLER = r"(?:channels?|resellers?|dealers?|distributors?|partners?|sellers?|sources?|vendors?|retailers?)"
_BOUGHT_FROM = r"\b(?:purchased|bought|acquired|procured)(?: directly)? (?:from|through|via)"
_KINDS = {
    CHANNEL: words(
        rf"\b(?:un|non-?)(?:authori[sz]ed|approved) (?:\w+ )?{_SELLER}|\bgr[ae]y[- ]market"
        rf"|\b(?:purchased|bought|acquired|procured|obtained|sourced|sold)\b.{{0,80}}\b(?:authori[sz]ed"
        rf"|approved) (?:\w+ )?{_SELLER}"
        rf"|\b(?:purchased|bought|acquired|procured)\b.{{0,40}}{_SELLER} (?:\w+ ){{0,2}}not (?:authori[sz]ed"
        r"|approved)"
        rf"|\bonly\b.{{0,60}}{_BOUGHT_FROM}|{_BOUGHT_FROM} (?:\w+ ){{0,3}}other than"
        r"|(?:非|未经)(?:官方)?授权的?(?:销售)?(?:渠道|经销商|代理商)|授权(?:渠道|经销商)(?:购买|采购)"
    ),
    "misuse": words(r"\bmisuse|\babuse\b|\bimproper use|使用不当|人为损坏|误用"),
    "unauthorized_modification": words(r"\bunauthori[sz]ed (?:modif|repair|alter|change)|擅自(?:改|拆|修)"),
    "force_majeure": words(r"force majeure|\bacts? of god|不可抗力"),
    "scheduled_maintenance": words(r"\b(?:scheduled|planned) maintenance|计划内?(?:维护|停机)"),
}
_LISTS_CHANNELS = words(
    rf"(?<![a-z-])(?:authori[sz]ed|approved) (?:\w+ )?{_SELLER}\"?"
    r"(?: (?:are|is|means?)(?: limited to| only)?:?|:| \(|,? namely|,? being) ?(?P<names>.+)"
    rf"|(?:\bonly\b.{{0,60}}{_BOUGHT_FROM}|{_BOUGHT_FROM} (?:\w+ ){{0,3}}other than) "
    r"(?P<sellers>.+?)(?= (?:is|are|will|shall|does|do)\b|$)"
    r"|(?<![非经])授权(?:销售)?(?:渠道|经销商|代理商)(?:包括|仅限于?|[为是指:]):?(?P<chinese>.+)"
)


def read_exclusions(document: Document) -> list[ProposedExclusion]:
    """One exclusion of each kind. Only the channel's can be triggered by recorded facts."""
    found: dict[str, ProposedExclusion] = {}
    for sentence in _excluding(document):
        for kind, pattern in _KINDS.items():
            if kind not in found and pattern.search(sentence.text):
                found[kind] = (
                    _channel_exclusion(document, sentence)
                    if kind == CHANNEL
                    else ProposedExclusion(id=kind, **cite(sentence))
                )
    return list(found.values())


def _excluding(document: Document) -> Iterator[Passage]:
    """Sentences that exclude something, and the items of lists that such a sentence opens."""
    in_list = False
    for sentence in document.sentences:
        text = sentence.text
        excludes = bool(_EXCLUDES.search(text)) and not re.search(
            r"(?i)\bnot (?:be )?(?:excluded|void)|regardless|\beven if|无论", text
        )
        if sentence.opens_clause or (in_list and not sentence.bulleted and text.endswith(":")):
            in_list = False
        if excludes or (in_list and (sentence.bulleted or not text.endswith((".", "。")))):
            yield sentence
        in_list = in_list or (excludes and (text.endswith(":") or sentence.is_heading))


def _channel_exclusion(document: Document, sentence: Passage) -> ProposedExclusion:
    sentences = document.sentences
    place = sentences.index(sentence)
    for other in (*sentences[place:], *sentences[:place]):
        if names := _channels(other, document):
            adjacent = other in sentences[place : place + 2] and other.page == sentence.page
            source = document.span([sentence, other]) if adjacent else sentence
            return ProposedExclusion(id=CHANNEL, authorized_channels=names, **cite(source))
    return ProposedExclusion(id=CHANNEL, **cite(sentence))


def _channels(sentence: Passage, document: Document) -> tuple[str, ...]:
    """The names in a list of authorised channels, and none if any item is a description instead."""
    text = sentence.text
    found = _LISTS_CHANNELS.search(text + " " if text.endswith(":") else text)
    if not found:
        return ()
    listed = re.split(r" ?\(see|\)|。| \(", found["names"] or found["sellers"] or found["chinese"])[0].strip(
        " :"
    )
    if not listed:
        following = document.after(sentence, 30)
        count = next((place for place, item in enumerate(following) if not item.bulleted), len(following))
        listed = ";".join(item.text.rstrip(".;,") for item in following[:count])
    parts = re.split(r"[,;] ?(?:and |or )?(?!Inc|Ltd|LLC| )| and | or |、|和|以?及|或", listed)
    names = [re.sub(r"^(?:the|an?) |(?<!Inc)(?<!Ltd)\.$", "", part.strip()) for part in parts]
    are_names = all(
        re.match(r"[A-Z\d一-鿿]", name)
        and len(name) <= 60
        and not re.search(
            r"Appendix|Schedule|Exhibit|Annex|附件|\[|^Authori[sz]ed|^(?:Provider|Supplier|Vendor)$", name
        )
        for name in names
    )
    return tuple(names) if are_names else ()
