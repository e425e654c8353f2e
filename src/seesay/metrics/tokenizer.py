"""Words as COCO's evaluation sees them: Stanford's Penn Treebank tokens, in lower case, without punctuation."""

import re
import unicodedata
from functools import lru_cache

# Words that keep their full stop.
_ABBREVIATIONS = (
    "mr|mrs|ms|dr|drs|prof|sen|rep|lt|col|gen|gov|adm|rev|maj|sgt|cpl|pvt|capt|st|ste|ave|pres|mt|ft|jr|sr|bros|blvd|rd"
    "|esq|inc|co|corp|ltd|plc|dept|univ|assn|intl|bldg|etc|vs|cf|al|est|ext|sq|tel|alex|ph\\.d"
    "|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|mon|tue|tues|wed|thu|thurs|fri"
    "|ala|ariz|calif|colo|conn|ct|fla|ga|ind|kan|ky|md|mich|minn|mo|mont|neb|nev|okla|penn|tenn|va|vt|wis|wyo"
    "|(?-i:Ark|Del|Ill|La|Mass|Miss|Ore|Pa|Tex|Wash)"
)
_LETTER = r"[^\W\d_]"
_ALNUM = r"[^\W_]"
_PART = rf"(?:[dol]'(?={_ALNUM}{{2}}))?{_ALNUM}+"

# As in Stanford's lexer, the longest match wins. Repeats are bounded where they could make a long word quadratic.
_TOKEN_SHAPES = [
    re.compile(shape, re.IGNORECASE)
    for shape in (
        rf"{_PART}(?:[-_]{_PART})*",
        r"[a-z0-9]+(?:-[a-z]+){0,2}(?:/[a-z0-9]+(?:-[a-z]+){0,2}){1,2}",
        rf"{_LETTER}{_ALNUM}*(?:[.!?]{_LETTER}{_ALNUM}*)+",
        r"[a-z0-9][a-z0-9.,]{0,40}(?:-[a-z0-9]+)+",
        r"[-+]?(?:\d*(?:[.:,]\d+)+|\d+)",
        rf"(?:{_ABBREVIATIONS}|[a-z](?:\.[a-z])*)\.",
        rf"{_ALNUM}+\.(?=[,;:])",
        rf"'(?:s|m|d|re|ve|ll)(?!{_LETTER})|n't(?!{_LETTER})|'n'|'n$|'em|'till?|'cause|'[2-9]0s|'\d\d$",
        rf"y'(?={_LETTER})|ol'|{_LETTER}{{1,40}}[aeiouy]'[aeiou]{_LETTER}*|c'mon",
        r"(?-i:[A-Z]+(?:[+&][A-Z]+)+)",
        r"https?://[^\s\"<>|()]*[^\s\"<>|.!?(){},-]",
        rf"[a-z0-9][\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)*|[@#]{_LETTER}\w*",
        r"</?[a-z][\w:.-]{0,40}/?>",
        rf"[:;=]-?[()](?!{_ALNUM})",
        r"[?!]+|\.{3,}|-+|\*+|#+|_+|.",
    )
]
_SPELLINGS = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019", "'"),
        **dict.fromkeys('"\u201c\u201d\u201e\u00ab\u00bb\u2039\u203a\u2013\u2014\u2015\u2026\u200b\ufeff', " "),
        "\u00ad": "",
        "£": " # ",
        "€": " $ ",
        "¢": " cents ",
        "½": " 1/2 ",
        "¼": " 1/4 ",
        "¾": " 3/4 ",
    }
)
# COCO's code means to drop brackets, but looks for their names in upper case after lowering them, so they stay.
_BRACKETS = str.maketrans({"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"})
_PUNCTUATION = re.compile(r"['`?!,:;]|\.+|-{1,4}")
_FIRST_OF_TWO_WORDS = re.compile(r"\b(?=(?:cannot|gonna|wanna|gotta|lemme|gimme)\b)...|\w(?=n't\b)", re.IGNORECASE)
# The two rules that look at the next word.
_INITIAL_ENDING_A_SENTENCE = re.compile(
    r"(?<!\S)([A-Za-z])\.(?=\s+(?:A|An|The|There|This|That|These|They|Then|He|She|It|We|You|In|At|One|Some)\b)"
)
_NUMBERING = re.compile(r"(?:nos?|figs?|ca|art|pp)\.", re.IGNORECASE)


def tokenize(caption: str) -> list[str]:
    if ". " in caption:
        caption = _INITIAL_ENDING_A_SENTENCE.sub(r"\1", caption)
    tokens: list[str] = []
    previous = ""
    for chunk in caption.split():
        if chunk[0].isdigit() and _NUMBERING.fullmatch(previous):
            tokens[-1] += "."
        tokens += _chunk_tokens(chunk)
        previous = chunk
    return tokens


@lru_cache(maxsize=1 << 16)
def _chunk_tokens(chunk: str) -> tuple[str, ...]:
    """The tokens of text without spaces. Captions reuse few words, so nearly every call is answered by the cache."""
    if chunk.isalpha() and chunk.isascii() and not _FIRST_OF_TWO_WORDS.match(chunk):
        return (chunk.lower(),)
    text = unicodedata.normalize("NFC", chunk).translate(_SPELLINGS).replace("&amp;", "&")
    tokens = []
    for piece in _FIRST_OF_TWO_WORDS.sub(r"\g<0> ", text).split():
        # Python's \w leaves out the vowel signs of scripts such as Devanagari, so they are matched as letters.
        shaped = "".join("\u00aa" if unicodedata.category(sign)[0] == "M" else sign for sign in piece)
        start = 0
        while start < len(piece):
            end = max(found.end() for shape in _TOKEN_SHAPES if (found := shape.match(shaped, start)))
            token, start = piece[start:end], end
            if not _PUNCTUATION.fullmatch(token) and _is_known_to_stanford(token):
                tokens.append(token.lower().translate(_BRACKETS))
    return tuple(tokens)


def _is_known_to_stanford(token: str) -> bool:
    """Its lexer drops control characters, emoji and their variation selectors."""
    return token.isprintable() and token[0] <= "\uffff" and token != "\ufe0f"
