"""Writes a whole number in each spelling that is read, without using the reader's own tables."""

ONES = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
EINER = [
    "",
    "ein",
    "zwei",
    "drei",
    "vier",
    "fünf",
    "sechs",
    "sieben",
    "acht",
    "neun",
    "zehn",
    "elf",
    "zwölf",
    "dreizehn",
    "vierzehn",
    "fünfzehn",
    "sechzehn",
    "siebzehn",
    "achtzehn",
    "neunzehn",
]
ZEHNER = ["zwanzig", "dreißig", "vierzig", "fünfzig", "sechzig", "siebzig", "achtzig", "neunzig"]


def english(n):
    for scale, word in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if n >= scale:
            rest = f"{' and' * (n % scale < 100)} {english(n % scale)}" if n % scale else ""
            return f"{english(n // scale)} {word}{rest}"
    return ONES[n] if n < 20 else TENS[n // 10 - 2] + (f"-{ONES[n % 10]}" if n % 10 else "")


def german(n):
    for scale, word in ((1000, "tausend"), (100, "hundert")):
        if n >= scale:
            return german(n // scale) + word + german(n % scale)
    return EINER[n] if n < 20 else (f"{EINER[n % 10]}und" if n % 10 else "") + ZEHNER[n // 10 - 2]


def chinese(n, digits="零一二三四五六七八九", scales="万千百十"):
    for scale, word in zip((10_000, 1000, 100, 10), scales, strict=True):
        if n >= scale:
            rest = digits[0] * (n % scale < scale // 10) + chinese(n % scale, digits, scales)
            return chinese(n // scale, digits, scales) + word + (rest if n % scale else "")
    return digits[n]


def indian(n):
    return f"{n // 100_000},{n // 1000 % 100:02},{n % 1000:03}" if n >= 100_000 else f"{n:,}"


def in_script(zero):
    return lambda n: "".join(chr(ord(zero) + int(digit)) for digit in str(n))


def grouped(mark, decimals=""):
    return lambda n: f"{n:,}".replace(",", mark) + decimals


IN_DIGITS = (
    str,
    indian,
    *(grouped(mark) for mark in ",. '\u202f"),
    grouped(",", ".00"),
    grouped(".", ",00"),
    *map(in_script, "０٠۰०๐"),
    lambda n: f"{n / 1000}k",
    lambda n: f"{n / 10_000}万",
)
IN_WORDS = (english, german, chinese, lambda n: chinese(n, "零壹贰叁肆伍陆柒捌玖", "萬仟佰拾"))

# Each with the unit that it must be read as. None is a unit that the reader has never heard of.
BEFORE = {
    "$": "USD",
    "NZ$": "NZD",
    "€": "EUR",
    "£ ": "GBP",
    "USD ": "USD",
    "₹": "INR",
    "Rp ": "IDR",
    "¥": "CNY",
}
AFTER = {" EUR": "EUR", " dollars": "USD", " Euro": "EUR", "元": "CNY", " points": "points", "积分": "points"}
AFTER |= {" рублей": "RUB", " zł": "PLN", " Canadian dollars": "CAD", " kwacha": None, " Sparks": None}


def spell(dice, n, known=False):
    """The number with a unit, and that unit. After "case" or "order", only a `known` unit makes a figure."""
    if dice.random() < 0.35:
        sign, unit = dice.choice(list(BEFORE.items()))
        return sign + dice.choice(IN_DIGITS)(n), unit
    name, unit = dice.choice([(name, unit) for name, unit in AFTER.items() if unit or not known])
    return dice.choice((*IN_DIGITS, *IN_WORDS * 2))(n) + name, unit


def any_number(dice):
    return dice.randrange(13, 10 ** dice.randint(2, 6))


OPENINGS = ("", "Good news: ", "About ticket 4411, ", "On 3 May, ", "If you like, ", "Sorry. ", "您好，")
SENTENCES = (
    *(
        "{}",
        "our decision is {}",
        "we will refund {}",
        "{} is yours",
        "your new balance is {}",
        "we cannot pay {}",
    ),
    *("you asked for {}", "the plan costs {} a month", "is {} enough?", 'you wrote: "{}"', "({}) in 5 days"),
    *("我们的方案是{}", "您的余额为{}", "wir überweisen Ihnen {}", "le abonamos {} mañana", "сумма: {}"),
)


def in_a_sentence(dice, amount):
    return dice.choice(OPENINGS) + dice.choice(SENTENCES).format(amount)
