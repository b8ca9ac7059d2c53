"""Written text as spoken words: the one normaliser for grammars, typed commands and n-gram training text."""

import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from unicode_rbnf import FormatPurpose, RbnfEngine

LONGEST_NUMBER = 12  # digits; a longer run is a code, and is read out digit by digit

# A symbol that a language doesn't list is punctuation.
_SYMBOLS = {
    "en": {"%": "percent", "&": "and", "°": "degrees", "+": "plus", "@": "at", "½": "one half", "1/2": "one half"},
    "de": {"%": "prozent", "&": "und", "°": "grad", "+": "plus"},
    "es": {"%": "por ciento", "&": "y", "°": "grados", "+": "más"},
    "fr": {"%": "pour cent", "&": "et", "°": "degrés", "+": "plus"},
    "it": {"%": "per cento", "&": "e", "°": "gradi", "+": "più"},
    "nl": {"%": "procent", "&": "en", "°": "graden", "+": "plus"},
    "pt": {"%": "por cento", "&": "e", "°": "graus", "+": "mais"},
    "zh": {"%": "百分之", "&": "和", "°": "度", "+": "加"},
}
_NEGATIONS = {
    "en": "do doesn't don't never no not",
    "de": "kein keine nicht nie",
    "es": "no nunca",
    "fr": "jamais ne pas",
    "it": "mai non",
    "nl": "geen niet nooit",
    "pt": "não nunca",
    "zh": "不 别",
}
_DECIMAL_POINT_LANGUAGES = {"en", "he", "hi", "ja", "ko", "ms", "th", "yue", "zh"}  # the rest write a comma

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTERS = rf"[\p{{L}}--{UNSPACED}][[\p{{L}}\p{{M}}\p{{Cf}}]--{UNSPACED}--\u200b]*"
_WORD = rf"{_LETTERS}(?:['’‘`´]{_LETTERS})*|{UNSPACED}\p{{M}}*"
_WORDS = regex.compile(_WORD, regex.V1)
DASH = r"[\p{Dash}˗➖]"
# After a letter a dash is a hyphen ("B-12"), and between numerals it is a separator ("5-10", "5 - 10").
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"
_MINUS = rf"(?={DASH})(?<!{_SPACED_LETTER}|\p{{N}})(?:{DASH}|(?<!\p{{N}}\s+){DASH}\s+)"
_DASH = regex.compile(DASH)
_NUMERAL = regex.compile(r"[\d½]")
_INVISIBLE = regex.compile(r"\p{Cf}")
_ALREADY_SPOKEN = regex.compile(r"[a-z ]*")
_STRAIGHT_APOSTROPHES = str.maketrans("’‘`´ʼ", "'''''")


class Token(NamedTuple):
    """A spoken word, and the stretch of the written text that it came from."""

    word: str
    written: str  # all the words of "21" share it
    start: int  # in the NFC form of the text
    after_dash: bool = False  # it opens a numeral, after a dash that was not read as a sign but may be one
    after_numeral: bool = False  # it opens a numeral, and could be taken for the rest of the one before

    @property
    def end(self) -> int:
        return self.start + len(self.written)


def words_of(text: str, language: str = "en") -> list[str]:
    """The words that someone reading `text` aloud would say: "Set it to 50%!" gives set, it, to, fifty, percent."""
    if text.isascii() and _ALREADY_SPOKEN.fullmatch(lowered := text.lower()):
        return lowered.split()
    return [token.word for token in tokens_of(text, language)]


def tokens_of(text: str, language: str = "en") -> list[Token]:
    """`words_of`, with each word's origin."""
    text = unicodedata.normalize("NFC", text)
    tokens: list[Token] = []
    for piece in _pieces(base_language(language)).finditer(text):
        said = [Token(word, piece[0], piece.start()) for word in _say(piece, language)]
        if not piece["word"] and _NUMERAL.search(piece[0]):
            said[0] = said[0]._replace(
                after_dash=_follows_dash(text, tokens, piece.start()), after_numeral=_follows_numeral(tokens, piece[0])
            )
        tokens += said
    return tokens


@cache
def base_language(language: str) -> str:
    """`en` for `en-GB` or `EN_us`."""
    return language.lower().replace("_", "-").partition("-")[0]


@lru_cache(maxsize=20_000)
def number_spellings(number: int | str, language: str, ordinal: bool = False) -> tuple[tuple[str, ...], ...]:
    """Each way to say a number (cases, genders), the usual one first. Empty if the language has no number words."""
    engine = _number_engine(language)
    if engine is None:
        return ()
    try:
        result = engine.format_number(number, FormatPurpose.ORDINAL if ordinal else FormatPurpose.CARDINAL)
    except Exception:  # unicode-rbnf has gaps, and reports them with unrelated exception types
        return ()
    variants = [text for name, text in result.text_by_ruleset.items() if not name.endswith(("-days", "-financial"))]
    return tuple(dict.fromkeys(_plain_words(text) for text in [result.text, *variants]))


def say_number(number: int, language: str) -> tuple[str, ...]:
    spellings = number_spellings(number, language)
    return spellings[0] if spellings else (str(number),)


@cache
def number_words(language: str) -> frozenset[str]:
    return frozenset(word for number in (*range(101), 1000) for word in say_number(number, language))


def negations(language: str) -> list[str]:
    return _NEGATIONS.get(base_language(language), "").split()


def sign_words(language: str) -> tuple[str, ...]:
    """The language's "minus"."""
    return say_number(-3, language)[: -len(say_number(3, language))] or ("minus",)


def point_words(language: str) -> tuple[str, ...]:
    """The language's word for the decimal mark, if it reads decimals as "three point five"."""
    three, five = say_number(3, language), say_number(5, language)
    for spelling in number_spellings("3.5", language):
        if spelling[: len(three)] == three and spelling[-len(five) :] == five and spelling != three + five:
            return spelling[len(three) : -len(five)]
    return ("point",)


@cache
def _number_engine(language: str) -> RbnfEngine | None:
    supported = {name.lower(): name for name in RbnfEngine.get_supported_languages()} | {"nb": "no"}
    name = supported.get(language.lower().replace("-", "_")) or supported.get(base_language(language))
    return RbnfEngine.for_language(name) if name else None


@cache
def _pieces(language: str) -> regex.Pattern:
    group, point = (",", r"\.") if language in _DECIMAL_POINT_LANGUAGES else (r"\.", "[.,]")
    whole = rf"(?P<whole>[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?!\d)|\d+)"
    number = rf"(?P<minus>{_MINUS})?(?:{whole}|(?<![\w.])(?=\.\d))(?:{point}(?P<fraction>\d+))?"
    patterns = [
        rf"(?P<word>{_WORD})",
        r"(?P<symbol>[%&°+@½]|1/2(?!\d))" if language == "en" else r"(?P<symbol>[%&°+])",
        r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)",
        *([r"(?P<ordinal>\d{1,9})(?i:st|nd|rd|th)\b"] if language == "en" else []),
        number + (r"(?P<leading_symbol>%)?" if language == "zh" else ""),
    ]
    return regex.compile("|".join(patterns), regex.V1)


def _follows_dash(text: str, before: list[Token], start: int) -> bool:
    gap = text[before[-1].end if before else 0 : start]
    joins_numerals = len(gap) == 1 and bool(before) and before[-1].written[-1].isdecimal()
    return bool(_DASH.search(gap)) and not joins_numerals


def _follows_numeral(before: list[Token], numeral: str) -> bool:
    """Single digits don't count: "1 0 1" is a way to write 101."""
    earlier = [token.written for token in before[-2:]]
    if earlier and before[-1].word == "and" and numeral[0].isdecimal() and numeral != "1/2":
        earlier.pop()  # "100 and 5"
    if not (earlier and _NUMERAL.search(earlier[-1])):
        return False
    return not (len(earlier[-1] + numeral) == 2 and (earlier[-1] + numeral).isdecimal())


def _say(piece: regex.Match, language: str) -> tuple[str, ...]:
    if piece["word"]:
        return (_fold(piece["word"]),)
    parts = piece.groupdict()
    symbol = _plain_words(
        _SYMBOLS.get(base_language(language), {}).get(parts["symbol"] or parts.get("leading_symbol"), "")
    )
    if parts["symbol"]:
        return symbol
    if parts["hour"]:
        return say_number(int(parts["hour"]), language) + _say_minutes(int(parts["minute"]), language)
    if parts.get("ordinal"):
        return number_spellings(int(parts["ordinal"]), language, ordinal=True)[0]
    sign = sign_words(language) if parts["minus"] else ()
    fraction = point_words(language) + _say_digits(parts["fraction"], language) if parts["fraction"] else ()
    return symbol + sign + _say_whole(parts["whole"] or "0", language) + fraction


def _say_whole(written: str, language: str) -> tuple[str, ...]:
    digits = written.replace(",", "").replace(".", "")
    if len(digits) > LONGEST_NUMBER or digits.startswith("0"):
        return _say_digits(digits, language)
    return say_number(int(digits), language)


def _say_digits(digits: str, language: str) -> tuple[str, ...]:
    return tuple(word for digit in digits for word in say_number(int(digit), language))


def _say_minutes(minutes: int, language: str) -> tuple[str, ...]:
    if base_language(language) == "en" and minutes < 10:
        return ("oh", *say_number(minutes, language)) if minutes else ("o'clock",)
    return say_number(minutes, language) if minutes else ()


def _plain_words(text: str) -> tuple[str, ...]:
    return tuple(_fold(word) for word in _WORDS.findall(text))


def _fold(word: str) -> str:
    if word.isascii() and "`" not in word:
        return word.lower()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", word).lower()).translate(_STRAIGHT_APOSTROPHES)
