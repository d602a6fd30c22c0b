"""The names and signs of currencies and points, over folded text.

A name that is missing here costs only precision: the reply checks take any number for a figure.
"""

import re
import unicodedata
from functools import cache

from domain.amounts.numerals import LETTER
from domain.money import MINOR_DIGITS, POINTS
from domain.text import Folded

Units = tuple[str, ...]
"""Every unit that a name can mean, the likeliest first. Empty for money that no ledger unit stands for."""

DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"

# These stand before a number or after it.
_SIGNS = {
    DOLLARS: "$",
    "CNY JPY": "¥",
    "USD": "us$ u$s",
    "CAD": "c$ ca$ can$",
    "AUD": "a$ au$",
    "NZD": "nz$",
    "HKD": "hk$ 港币",
    "SGD": "s$ sg$",
    "TWD": "nt$ ntd 新台币 台币",
    "MXN": "mx$ mex$",
    "BRL": "r$",
    "CNY": "cn¥ rmb 人民币",
    "JPY": "jp¥",
    "EUR": "€",
    "GBP": "£",
    "INR": "₹",
    "INR PKR LKR NPR": "rs rs.",
    "KRW": "₩",
    "RUB": "₽",
    "UAH": "₴",
    "TRY": "₺",
    "ILS": "₪",
    "NGN": "₦",
    "PHP": "₱",
    "THB": "฿",
    "VND": "₫",
    "IDR": "rp rp.",
    "MYR": "rm",
    "KES": "ksh",
    "CHF": "sfr sfr.",
    "SEK NOK DKK ISK": "kr kr.",
}
_ONLY_BEFORE = {"ZAR": "r", "PEN": "s/ s/.", "CHF": "fr.", POINTS: "积分"}
# These follow a number, and mean money even without one. An underscore stands for a space.
_NAMES = {
    DOLLARS: "dollar dollars bucks dólar dólares dolarów dollari доллар доллара долларов ドル 달러 دولار",
    "USD": "us_dollar us_dollars u.s._dollars american_dollars united_states_dollars 美元 美金",
    "CAD": "canadian_dollar canadian_dollars 加元",
    "AUD": "australian_dollar australian_dollars 澳元",
    "NZD": "new_zealand_dollar new_zealand_dollars nz_dollars 新西兰元",
    "HKD": "hong_kong_dollar hong_kong_dollars 港元",
    "SGD": "singapore_dollar singapore_dollars 新加坡元",
    "EUR": "euro euros euroa avro евро ευρώ ユーロ 유로 يورو 欧元",
    "GBP": "pounds_sterling british_pounds quid 英镑",
    "CNY": "yuan chinese_yuan renminbi 元人民币",
    "JPY": "yen japanese_yen 日元",
    "INR PKR LKR NPR": "rupee rupees रुपये रुपए 卢比",
    "KRW": "korean_won 韩元",
    "CHF": "swiss_francs franken",
    "CHF XOF XAF": "francs",
    "MXN ARS CLP COP PHP": "pesos",
    "BRL": "reais",
    "SEK NOK DKK ISK": "krona kronor krone kroner",
    "CZK": "koruna korun",
    "PLN": "zloty zlotys złoty złote złotych",
    "HUF": "forint forints",
    "RUB": "rouble roubles ruble rubles рубль рубля рублей 卢布",
    "UAH": "hryvnia hryvnias гривень",
    "TRY": "lira liras",
    "ILS": "shekel shekels שקלים",
    "AED MAD": "dirham dirhams درهم",
    "SAR QAR OMR": "riyal riyals rial rials ريال",
    "KWD BHD JOD IQD TND RSD DZD": "dinar dinars دينار",
    "NGN": "naira",
    "KES TZS UGX": "shilling shillings",
    "GHS": "cedi cedis",
    "THB": "baht บาท 泰铢",
    "IDR": "rupiah",
    "MYR": "ringgit",
    "BDT": "taka",
    POINTS: "punkte puntos pontos punti punten punktów poäng баллов балла ポイント 포인트",
    "": "bitcoin bitcoins",
}
# These follow a number, and are other words without one.
_ALSO_WORDS = {
    DOLLARS: "buck grand",
    "USD": "刀",
    "GBP": "pound pounds",
    "CNY": "元 块 块钱 圆",
    "JPY": "円",
    "KRW": "won 원",
    "ZAR": "rand",
    "MXN ARS CLP COP PHP": "peso",
    "CHF XOF XAF": "franc",
    "RUB": "руб",
    "UAH": "грн",
    "TRY": "tl",
    "PLN": "zł",
    "CZK": "kč",
    "RON": "lei",
    "PEN": "soles",
    "VND": "dong đồng đ",
    POINTS: "point points pt pts 积分 点积分 分积分 点数",
    "": "btc eth usdt miles credits coins",
}
COINS = {"cent": DOLLARS + " EUR", "cents": DOLLARS + " EUR", "pence": "GBP", "p": "GBP"}
"""Each is a hundredth of its unit."""

WORD_LIKE_CODES = frozenset(
    {"all", "amd", "bam", "bob", "cop", "crc", "cup", "gel", "kgs", "mad", "mop", "pen", "php", "ron", "rub"}
    | {"sos", "top", "try"}
)
"""These are codes only in capitals: "all 3", "try 2", "5 kgs"."""


def _named(*tables: dict[str, str]) -> dict[str, Units]:
    return {
        Folded(name.replace("_", " ")).text: tuple(units.split())
        for table in tables
        for units, names in table.items()
        for name in names.split()
    }


class Vocabulary:
    def __init__(self) -> None:
        codes: dict[str, Units] = {code.lower(): (code,) for code in MINOR_DIGITS if code != POINTS}
        signs = {chr(n): () for n in (*range(0xA2, 0xA6), *range(0x500, 0x20C1)) if _is_sign(chr(n))}
        either_side = _named({"": " ".join(signs)}) | codes | _named(_SIGNS)
        before, after = either_side | _named(_ONLY_BEFORE), either_side | _named(_NAMES, _ALSO_WORDS)
        after |= {coin: tuple(units.split()) for coin, units in COINS.items()}
        self.units = before | after
        self.before = _either(before)
        self.after = _either(after)
        self.alone = re.compile(_either(_named(_NAMES)))
        self.anywhere = re.compile(_either(either_side | _named(_NAMES, {"": "元 円 points"})))


vocabulary = cache(Vocabulary)


def _is_sign(character: str) -> bool:
    return unicodedata.category(character) == "Sc"


def _either(names: dict[str, Units]) -> str:
    """The longest of the names, as a whole word where its script has words."""
    ordered = sorted(names, key=len, reverse=True)

    def any_of(opens: bool, closes: bool) -> str:
        edges = (opens, closes)
        chosen = (n for n in ordered if (_is_letter(n[0]), _is_letter(n[-1])) == edges)
        body = "|".join(map(re.escape, chosen)) or "(?!)"
        return f"{f'(?<!{LETTER})' * opens}(?:{body}){f'(?!{LETTER})' * closes}"

    return f"(?:{any_of(True, False)}|{any_of(True, True)}|{any_of(False, False)})"


def _is_letter(character: str) -> bool:
    return re.match(LETTER, character) is not None


def units_named(text: str) -> tuple[list[Units], str]:
    """The currencies that a cell or a heading names, and the rest of it, folded."""
    known, folded = vocabulary(), Folded(text).text
    return [known.units[name] for name in known.anywhere.findall(folded)], known.anywhere.sub(" ", folded)
