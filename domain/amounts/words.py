"""Numbers in words, over folded text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from domain.text import Folded

# For each language: the words for 0 to 19, for 20 to 90, and others with their values. A slash parts the
# spellings of one word, and a star marks one that multiplies.
_LANGUAGES = {
    "en": (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen",
        "twenty thirty forty fifty sixty seventy eighty ninety",
        "dozen*12 hundred*100 thousand*1e3 lakh/lakhs/lac/lacs*1e5 million*1e6 crore/crores*1e7 billion*1e9 "
        "trillion*1e12",
    ),
    "de": (
        "null ein/eins/eine/einen zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn "
        "vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn",
        "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
        "und=0 hundert*100 tausend/tsd*1e3 million/millionen/mio*1e6 milliarde/milliarden/mrd*1e9",
    ),
    "nl": (
        "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien "
        "zeventien achttien negentien",
        "twintig dertig veertig vijftig zestig zeventig tachtig negentig",
        "en=0 honderd*100 duizend*1e3 miljoen*1e6",
    ),
    "fr": (
        "zéro un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
        "vingt/vingts trente quarante cinquante soixante septante huitante nonante",
        "et=0 cent/cents*100 mille*1e3 million/millions*1e6 milliard/milliards*1e9",
    ),
    "es": (
        "cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
        "dieciséis diecisiete dieciocho diecinueve",
        "veinte/veinti treinta cuarenta cincuenta sesenta setenta ochenta noventa",
        "y=0 quinientos/quinientas=500 setecientos=700 novecientos=900 cien/ciento/cientos/cientas*100 "
        "mil*1e3 millón/millones*1e6",
    ),
    "pt": (
        "zero um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze treze catorze quinze "
        "dezesseis dezessete dezoito dezenove",
        "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
        "e=0 duzentos=200 trezentos=300 quinhentos=500 cem/cento/centos*100 mil*1e3 milhão/milhões*1e6",
    ),
    "it": (
        "zero un/uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici "
        "quindici sedici diciassette diciotto diciannove",
        "venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
        "cento*100 mille/mila*1e3 milione/milioni*1e6",
    ),
    "ru": (
        "ноль один/одна/одну два/две три четыре пять шесть семь восемь девять десять",
        "двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто",
        "двести=200 триста=300 четыреста=400 сто/сот*100 тысяча/тысячу/тысячи/тысяч/тыс*1e3 "
        "миллион/миллиона/миллионов/млн*1e6",
    ),
    # Enough of some other languages to see that a large number is there.
    "other": (
        "",
        "",
        "hundra/hundre/hundrede/ratus/seratus/yüz/trăm*100 "
        "juta/milyon/milionów/miljon/miljoner/triệu/लाख/مليون*1e6 "
        "tusen/tusind/tuhatta/tysiąc/tysiące/tysięcy/tys/ribu/seribu/nghìn/हज़ार/ألف/آلاف*1e3",
    ),
}
_LONGEST_WORD = 60

_CHARACTER_DIGITS = {"两": 2} | {
    character: value
    for characters in ("〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖", "영일이삼사오육칠팔구")
    for value, character in enumerate(characters)
}
_CHARACTER_SCALES = {
    character: 10**power
    for power, characters in ((1, "十拾십"), (2, "百佰백"), (3, "千仟천"), (4, "万만"), (8, "亿억"))
    for character in characters
}
CHARACTER_DIGITS, CHARACTER_SCALES = "".join(_CHARACTER_DIGITS), "".join(_CHARACTER_SCALES)


@dataclass(frozen=True)
class Term:
    value: Decimal
    multiplies: bool = False


@cache
def _lexicon(language: str) -> dict[str, Term]:
    ones, tens, others = (part.split() for part in _LANGUAGES[language])
    terms = {word: Term(Decimal(value)) for value, word in enumerate(ones)}
    terms |= {word: Term(Decimal(10 * value)) for value, word in enumerate(tens, 2)}
    for entry in others:
        word, sign, value = re.split("([*=])", entry)
        terms[word] = Term(Decimal(int(Decimal(value))), sign == "*")
    return {Folded(spelling).text: term for word, term in terms.items() for spelling in word.split("/")}


@lru_cache(maxsize=4096)
def meanings(word: str) -> dict[str, tuple[Term, ...]]:
    """What a word says in each language in which it is a number. English comes first."""
    found = {language: _parts(word, language) for language in _LANGUAGES if len(word) <= _LONGEST_WORD}
    return {language: terms for language, terms in found.items() if terms}


def _parts(word: str, language: str) -> tuple[Term, ...]:
    """Most languages write a number as one word: zweitausendfünfhundert."""
    lexicon = _lexicon(language)
    if word in lexicon or language == "en":
        return (lexicon[word],) if word in lexicon else ()
    for length in range(min(len(word) - 1, 12), 1, -1):
        if (term := lexicon.get(word[:length])) and (rest := _parts(word[length:], language)):
            return (term, *rest)
    return ()


def character_terms(characters: str) -> Iterable[Term]:
    """Of Chinese, Japanese or Korean numerals."""
    for found in re.finditer(f"[{CHARACTER_DIGITS}]+|[{CHARACTER_SCALES}]", characters):
        if found[0] in _CHARACTER_SCALES:
            yield Term(Decimal(_CHARACTER_SCALES[found[0]]), multiplies=True)
        else:
            yield Term(Decimal("".join(str(_CHARACTER_DIGITS[digit]) for digit in found[0])))


def total_of(terms: Sequence[Term], group: int = 1000) -> Decimal:
    """`group` is the least multiplier that takes all before it: a thousand, or in Chinese ten thousand."""
    total = section = last = largest = Decimal(0)
    for term in terms:
        if not term.multiplies:
            last += term.value
        elif term.value < group:
            section, last = section + (last or 1) * term.value, Decimal(0)
        else:
            if term.value > largest:
                total, largest = (total + section + last or 1) * term.value, term.value
            else:
                total += (section + last or 1) * term.value
            section = last = Decimal(0)
    return total + section + last
