"""What shows a bare number to be no money: a date, a time, a reference, or a thing that it counts."""

import re
from functools import cache
from itertools import pairwise

from domain.amounts.numerals import LETTER
from domain.text import Folded, Phrase

_MONTH = r"""(?:jan(?:uary?|vier|eiro|uari)?|feb(?:ruary?|rero|braio|ruari)?|fev(?:rier|ereiro)
    |mar(?:ch|z|s|zo|co)?|maart|apr(?:ile?)?|a[vb]ril|ma[iy]o?|maggio|mei|jun(?:e|io?|ho)?|juin|giugno
    |jul(?:y|io?|ho)?|juillet|luglio|aug(?:ust(?:us)?)?|aout|agosto|sept?|se[pt]t?i?emb(?:er|re|ro)
    |o[ckt]t(?:ober|obre|ubre)?|outubro|nov(?:i?emb(?:er|re|ro))?|d[ei][cz](?:i?emb(?:er|re|ro))?
    |enero|gennaio)\b"""
_WEEKDAY = r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAY = r"(?:[0-2]?\d|3[01]|twenty(?:[ -]\w{3,7})?|thirty)(?:st|nd|rd|th|er|o)?"
_YEAR = r"(?:199\d|20[0-4]\d)"
_HOUR = r"(?:[01]?\d|2[0-4])"
_TO = r"(?: ?[-–~/] ?| (?:to|and|or|until|bis|au?|al|et|und) )"
_DATES = (
    rf"\b{_YEAR}[-/.]\d\d?[-/.]\d\d?(?:t[\d:.]{{5,15}})?|\b{_YEAR}[-/][01]\d\b",
    rf"\b{_DAY}(?:[-/.]{_DAY}[-/.](?:{_YEAR}|\d\d)|/{_DAY})\b",
    rf"\b(?:on|am|den|vom|zum) {_DAY}\.(?:0?\d|1[0-2])\.",
    rf"\b(?:{_DAY}\.?(?:{_TO}|, )){{0,4}}{_DAY}\.?(?: of| de)?[ -]?{_MONTH}(?:\.?,?(?: de)?[ -]{_YEAR}\b)?",
    rf"\b{_MONTH}\.?(?: the)?(?: {_DAY}\b(?:{_TO}{_DAY}\b)?)?(?:,?(?: of| de)? {_YEAR}\b)?",
    rf"{_WEEKDAY},?(?: the)? {_DAY}\b",
    rf"""(?:\b(?:in|since|until|during|early|late|mid|year|end of|q[1-4]|spring|summer|autumn|winter|seit
    |depuis|desde)[ -]|© ?)(?!2000){_YEAR}\b""",
    rf"\b{_YEAR} (?:model|edition|version|season|contract|renewal|terms)",
    r"\b\d{1,3}(?:st|nd|rd|th|eme)\b|\b(?:twenty|thirty)[ -](?:first|second|third|\w{3,5}th)\b",
    r"(?:周|星期|礼拜)[一二三四五六十]{1,3}",
)
_TIMES = (
    rf"\b{_HOUR}[:h][0-5]\d(?::[0-5]\d)?(?: ?[+-]\d\d:?\d\d)?",
    rf"""\b(?:{_HOUR}(?:[:.][0-5]\d)?{_TO})?{_HOUR}(?:\.[0-5]\d)? ?
    (?:[ap]\.?m\b|o'clock|uhr|uur|utc|gmt|ces?t|bst|[ecp][sd]?t\b|点(?!数)|[时時])""",
    rf"\b(?:at|a las|alle) {_HOUR}(?:\.[0-5]\d)?|\b(?:from|between) {_HOUR}{_TO}1?\d\b",
    rf"\b(?:before|after|until|by) {_HOUR}(?= (?:on|today|tomorrow|tonight|this|sharp)\b)",
    rf"(?:{_WEEKDAY}s?|\b(?:weekdays|daily|open|hours))[,:]? (?:are |from )?{_HOUR}{_TO}{_HOUR}\b",
    r"\b(?:utc|gmt) ?[+-]\d\d?|\b\d\d?h ?\d\d?m|\b24x7",
    r"(?<=[点时])(?:\d\d?|[二三四五]?十.?)分|二?十[一二三四五六七八九]?点(?:[二三四五]?十.?分)?",
)

_NAMING = r"(?:number|no|nr|id|code|reference|ref|\w{0,12}nummer|numero|n\.?[o°])"
_LABEL = rf"""(?:{_NAMING}(?<!\bno)|no(?=\.)|ticket|case|order|invoice|serial|tracking|claim|complaint
    |incident|booking|rma|po|receipt|parcel|shipment|transaction|model|error|pin|sku|batch|lot|port|room|flat
    |suite|unit|floor|gate|seat|flight|route|platform|box|step|page|line|row|item|option|question|point|table
    |button|program|programme|setting|mode|zone
    |level|tier|priority|severity|phase|channel|size|extension|ext|zip|postcode|iso|http|status|windows|office
    |ending(?: in| with)?|ends (?:in|with)|bestellung|auftrag|rechnung|vorgang|fall|commande|facture|dossier
    |pedido|factura|caso|ordine|fattura|pratica|bestelling)"""
_HAN_LABEL = "(?:工单|订单|案件|发票|快递|运单|[型单编尾列]号|代码|验证码|房间|分机|注文|番号|번호)"
# An id has no mark for thousands or decimals, and a round number that follows one is no id.
_ID = r"#? ?\d{1,24}(?:[-/]\d{1,12}){0,4}(?![.,]?\d)"
_MORE_IDS = r"(?:(?:, |,? (?:and|or|to|und|et|y) |[、和及])#?\d{1,12}(?![.,]?\d)(?<!00)){0,20}"
_REFERENCES = (
    rf"\b{_LABEL}(?:\.? ?{_ID}|s {_ID}{_MORE_IDS})",
    rf"\b(?:{_NAMING}\.?(?::| (?:is|was|lautet|ist|est|es))|(?:ticket|case|order):) ?{_ID}",
    rf"\b(?:{_NAMING}s(?::| are)|(?:ticket|case|order)s:) ?{_ID}{_MORE_IDS}",
    rf"{_HAN_LABEL}号?[码为是:は]{{0,2}}{_ID}{_MORE_IDS}",
    r"# ?\d{1,24}|\bgrazie mille|第[\d一二三四五六七八九十百.]{1,8}",
    r"^ ?\d{1,2}(?:[.)] |[)、]|\.(?=[^ -~\n]))|[(\[]\d[)\]]",
    rf"""(?:\b(?:version|firmware|release|build|clause|section|article|paragraph|schedule|bluetooth|usb|ios
    |android|macos|tls)s? (?:is |to )?|\bv|§ ?|版本|固件)\d{{1,3}}(?:\.\d{{1,4}}){{0,3}}
    (?:{_TO}\d{{1,3}}\.\d{{1,3}})?""",
    r"\b\d{1,3}\.\d{1,2}(?= (?:firmware|update|release)|版)|\b\d{1,3}(?:\.\d{1,2}){2,3}\b",
    r"\b(?:\d{1,3}\.){3}\d{1,2}\b|\b(?:[48]k(?= (?:video|screen|tv|display|monitor))|[23]d|2fa|1080p|720p)\b",
    r"\b(?:https?://|www\.)[!-~]{1,300}|\b[\w.+-]{1,64}@[\w.-]{1,100}",
    r"\b[\w-]{1,60}\.(?:com|net|org|example|pdf|jpe?g|png)\b[!-~]{0,200}",
    r"\b(?:[1-5]|one|two|three|four|five)[ -]stars? (?:review|rating)",
    # Telephone numbers, and other long runs of digits.
    r"(?:\+\d{1,3}[ (-]{1,2}\d|\(\d{2,5}\)|(?<![\d.,:] )(?<![\d.,:])0\d)[\d ()-]{4,18}\d",
    r"\b\d{1,4}(?:-\d{3,8}){2,4}|\b0\d{2,24}\b|\b[a-z]{0,12}\d{8,30}\b(?<!000)",
    r"""(?:\b(?:call|ring|dial|phone|tel|telephone|fax|whatsapp|hotline)\b(?: (?:us|me|on|at|is)){0,2}\.?
    |致电|拨打|电话|热线):? ?\d[\d -]{1,18}\d""",
    # Streets and British postcodes.
    r"\b\d{1,5}[a-z]? (?:[a-z]{2,20} ){1,2}(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|square)\b",
    r"\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b",
    # Codes, such as KM-40 and 1Z999AA1.
    r"\b(?!refund|credit|goodwill|bonus|plus)[a-z][a-z\d]{0,11}(?:[-_][a-z]{0,4}\d{1,24}){1,4}[a-z]{0,3}\b",
    r"\b(?:[a-z]{1,12}\d{1,12}[a-z]|\d{1,12}(?!x\d)[a-z]{1,12}\d)\w{0,30}",
)
_EXPLANATIONS = tuple(map(Phrase, (*_DATES, *_TIMES, *_REFERENCES)))

_STEP = Phrase(r"(?<=[.:;,] )\d(?=[.)] [a-z])")

_ADJECTIVES = """working business calendar banking full whole more further extra other separate different new
    open late missed failed affected damaged remaining consecutive previous earlier recent support free
    additional"""
_COUNTED = """ms sec second min minute h hr hour day night week weekend month quarter year time
    ticket case order item unit device machine product part piece parcel package box pallet user customer
    people person staff employee engineer seat licence license site store branch room guest account
    call email e-mail message letter file photo picture screenshot page word character digit record row report
    request complaint review attempt step question issue problem error incident outage breach reboot restart
    visit login copy copies server option alternative suggestion tip reason example
    form appointment document instruction way link date slot update thing
    kb mb gb tb mbps gbps hz khz mhz ghz v volt watt kw kwh mah amp db dpi rpm mm cm metre meter km inch feet
    g kg gram lb oz ml litre liter degree °
    minuten stunde stunden tag tage tagen werktage werktagen arbeitstagen woche wochen monat monate monaten
    jahr jahre jahren heure jour semaine mois ans minuto hora día semana mes año ano minuti ore giorni
    settimane mesi anni dagen werkdagen uur weken maanden dni dagar gün excuses mercis gracias disculpas
    минут часа часов дня дней рабочих недели месяца года января февраля марта апреля мая июня июля августа
    сентября октября ноября декабря يوم أيام ساعة दिन"""
_COUNTED_IN_CHARACTERS = """个月 个多月 个工作 个自然 个小时 个星期 个季度 个工单 个订单 个问题 个用户
    个客户 个账户 个账号 个文件 个设备 个站点 工作日 小时 分钟 公里 公斤 厘米 毫米
    天 日 号 月 年 周 秒 次 台 件 位 名 条 份 人 家 项 步 页 楼 层 室 度 米 克 寸 岁 字 款 笔 封 箱 套
    営業日 時間 か月 ヶ月 영업일 시간 일 월 년 시 분 개"""
# As in "500 store credit", and 500克朗.
_STILL_MONEY = (
    r"[ -](?:\w{1,10} )?(?:credit|voucher|bonus|refund|rebate|discount|compensation|fee|points|coupon)"
    r"|朗|[^\s,。\d]{0,3}(?:[币费元金券]|积分|红包)"
)


def explained_places(text: str) -> bytearray:
    """For each character of folded text, whether it is part of a date, a time or a reference."""
    places = bytearray(len(text))
    for found in (found for phrase in _EXPLANATIONS for found in phrase.finditer(text)):
        places[found.start() : found.end()] = b"\1" * len(found[0])
    # Steps that are numbered within a line: "Try this: 1. Unplug it. 2. Wait."
    steps = list(_STEP.finditer(text))
    for step, following in pairwise(steps):
        if int(following[0]) == int(step[0]) + 1 and (step[0] == "1" or places[step.start()]):
            places[step.start()] = places[following.start()] = 1
    return places


def counts_things(text: str, end: int) -> bool:
    """Whether the number that ends here is followed by something that is known not to be money."""
    return _counted().match(text, end) is not None


@cache
def _counted() -> re.Pattern[str]:
    adjectives, nouns, in_characters = (
        "|".join(Folded(word).text for word in words.split())
        for words in (_ADJECTIVES, _COUNTED, _COUNTED_IN_CHARACTERS)
    )
    in_words = rf"(?:(?:{adjectives})[ -]){{0,2}}(?:{nouns})(?:e?s|(?<=°)[cf])?(?!{LETTER})"
    return re.compile(rf"\+?[ -]?(?:{in_words}|[余多]?(?:{in_characters}))(?!{_STILL_MONEY})")
