"""The words with which mail programs announce an earlier mail, in their languages."""

import re

_TAGS = r"(\[[^\]]{0,40}\]\s*)*\[?"
FORWARD_SUBJECT = re.compile(
    rf"{_TAGS}(fwd?|wg|rv|tr|enc|i|vs|vl|vb|pd|fs|doorst|[iİ]lt|trs|továbbítás|πρθ|пересл|转发|轉寄|轉發|転送|전달"
    r"|הועבר|إعادة توجيه)\s*[:：]|.{0,300}\(fwd\)$",
    re.IGNORECASE,
)
_FORWARDED = (
    r"forward(ed)?|weitergeleitete\w?|reenviado|transféré|réexpédié|(re)?encaminhada|inoltrato|doorgestuurd"
    r"|videresendt|vidarebefordrat|välitetty|(edelleen)?lähetetty|przekaz\w+|przesłana dalej|přepos\w+"
    r"|prepos\w+|továbbított|proslijeđen\w|redirecționat|[iİ]letilen|[iİ]letilmiş|[iİ]leti başlangıcı"
    r"|пересла\w+|пересыла\w+|переадресован\w+|перенаправлен\w+|пересилається|προωθημένο\w?|diteruskan"
    r"|chuyển tiếp|שהועברה|توجيهها"
)
_MAIL = r"message|e?-?mail|nachricht|mensa\w+|messaggio|bericht|besked|melding|mejl|viesti|wiadomości|zpr\w+"
_MAIL += r"|správy|levél|poruku|mesajul|сообщения|листа"
_DASHES = r"[-=_—]{2,}+"
_FORWARD_WORD = re.compile(rf"\b({_FORWARDED})\b|转发|轉寄|轉發|転送|전달된", re.IGNORECASE)
_BETWEEN_DASHES = re.compile(rf"{_DASHES}[^\n]{{2,150}}[-=_—]{{2}}")
_ANNOUNCEMENT = re.compile(
    r"((begin|anfang|inicio|início|inizio|début|start|początek|začátek|začiatok|započni|începe|начало"
    r"|початок)"
    rf"\b.{{0,50}}|({_FORWARDED}) ({_MAIL})( alkaa| kezdete)?|({_MAIL}) ({_FORWARDED})|[iİ]leti başlangıcı"
    r"|转发的?(邮件|消息)(信息|内容)?|(下面是被|以下是)转发的邮件|(開始)?轉寄的?郵件|転送(された)?メッセージ"
    r"|전달된 메시지( 시작)?)\s*[:：]?",
    re.IGNORECASE,
)
_ORIGINAL = re.compile(
    rf"{_DASHES}\s*(original[- ]?(message|e?-?mail|nachricht|meddelande)|reply message|replied message"
    r"|原始邮件|原始郵件|(回复的)?原邮件(信息)?|邮件原件|mensaje original|ursprüngliche nachricht"
    r"|message (d['’]origine|original)|mensagem original|messaggio originale|oorspronkelijk bericht"
    r"|origineel bericht|ursprungligt meddelande|oprindelig meddelelse|opprinnelig melding"
    r"|alkuperäinen viesti|(oryginalna wiadomość|wiadomość oryginalna)|původní (zpráva|e-mail)"
    r"|eredeti üzenet|orijinal mesaj"
    rf"|исходное сообщение|元のメッセージ|원본 메(시지|일))\s*{_DASHES}"
    r"|[-#\s]*+(please )?(type your )?reply above this line[-#.\s]*+",
    re.IGNORECASE,
)
WROTE = re.compile(
    r"(\b(wrote|writes|escribió|a écrit|escreveu|ha scritto|geschreven|napisał\(?a?\)?|nap[sí]s?al\(?a?\)?"
    r"|írta|yazdı|a scris|menulis|đã viết|έγραψε)|\b(schrieb|schreef|skrev|kirjoitti)\b.{0,150}"
    r"|写道|寫道|書きました|のメール|작성|пишет|пише|написал\(?а?\)?|написав|<[^<>@\s]+@[^<>\s]+>)"
    rf"\s*([:：]|[:：]?\s*{_DASHES})$",
    re.IGNORECASE,
)
ANSWERS_BELOW = re.compile(
    r"\b(below|in-?line|in (red|blue|green|bold|caps|capitals|colou?r)|unten|in rot|ci-dessous|en rouge|abajo"
    r"|en rojo|abaixo|em vermelho|(qui )?sotto|in rosso|hieronder|nedan|ниже)\b|如下|见下|見下|下面|下方"
    r"|红色|紅色|下記|インライン|아래",
    re.IGNORECASE,
)


def marks_forward(line: str) -> bool:
    is_shaped = len(line) < 200 and (_BETWEEN_DASHES.fullmatch(line) or _ANNOUNCEMENT.fullmatch(line))
    return bool(is_shaped and _FORWARD_WORD.search(line))


def marks_original(line: str) -> bool:
    return bool(_ORIGINAL.fullmatch(line))
