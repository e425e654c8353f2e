"""Rewrites a caption so that it guesses no one's gender."""

import re

from seesay.words.nouns import tag, tokens_of
from seesay.words.sentences import replace_words

_NOUNS = {
    ("person", "people"): "man men, woman women, guy guys, lady ladies, gentleman gentlemen, male males, "
    "female females, dude dudes, gal gals",
    ("child", "children"): "boy boys, girl girls, son sons, daughter daughters",
    ("parent", "parents"): "mother mothers, father fathers, mom moms, mum mums, dad dads",
    ("grandparent", "grandparents"): "grandmother grandmothers, grandfather grandfathers, grandma grandmas, "
    "grandpa grandpas",
    ("sibling", "siblings"): "brother brothers, sister sisters",
    ("partner", "partners"): "husband husbands, wife wives, boyfriend boyfriends, girlfriend girlfriends",
    ("newlywed", "newlyweds"): "bride brides, groom grooms",
    ("pupil", "pupils"): "schoolboy schoolboys, schoolgirl schoolgirls",
    ("businessperson", "businesspeople"): "businessman businessmen, businesswoman businesswomen",
    ("police officer", "police officers"): "policeman policemen, policewoman policewomen",
    ("firefighter", "firefighters"): "fireman firemen",
    ("fisher", "fishers"): "fisherman fishermen",
    ("worker", "workers"): "workman workmen",
    ("server", "servers"): "waiter waiters, waitress waitresses",
    ("actor", "actors"): "actress actresses",
}
_NEUTRAL = {
    old: new
    for pair, olds in _NOUNS.items()
    for forms in olds.split(", ")
    for old, new in zip(forms.split(), pair, strict=True)
} | {"he": "they", "she": "they", "him": "them", "his": "their", "her": "their", "hers": "theirs"}
_NEUTRAL |= {"himself": "themselves", "herself": "themselves"}
_GENDERED = re.compile(rf"\b(?:{'|'.join(_NEUTRAL)})\b(?![- ]made)", re.IGNORECASE)
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "ties": "tie", "lies": "lie"}
_PLURAL_OF = dict(_NOUNS.keys())
_NUMBERS = ["", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNT = "|".join(["a", "an", *_NUMBERS[1:6]])
_GROUPS = "|".join(word for pair in _NOUNS for word in pair)
_TWO_GROUPS = re.compile(rf"\b(?:({_COUNT}) )?((?:\w+ )?)({_GROUPS}) and (?:({_COUNT}) )?({_GROUPS})\b", re.IGNORECASE)


def neutral(text: str) -> str:
    for found in reversed(list(_GENDERED.finditer(text))):
        text = _replace(text, found.start(), found.end())
    while (merged := _TWO_GROUPS.sub(_merge, text)) != text:
        text = merged
    return text


def _replace(text: str, start: int, end: int) -> str:
    word, after = text[start:end].lower(), [*tokens_of(text[end:]), ""][0]
    new = _NEUTRAL[word]
    owns = tag(after).startswith(("NN", "JJ", "CD")) or after in ("back", "own")
    if word in ("male", "female") and tag(after).startswith(("NN", "JJ")):  # "a female tennis player"
        return replace_words(text, start, end + 1 + len(after), text[end + 1 : end + 1 + len(after)])
    if word == "her" and not owns:
        new = "them"
    elif new == "they" and after in ("'s", "\u2019s"):
        new, end = "they are", end + 2
    elif new == "they" and after.endswith("s"):
        new, end = f"they {_plural_verb(after)}", end + 1 + len(after)
    elif word in ("groom", "grooms") and tag(after) in ("DT", "PRP$"):  # "grooms a horse"
        return text
    return replace_words(text, start, end, new)


def _plural_verb(verb: str) -> str:
    return _PLURAL_VERBS.get(verb) or re.sub(r"(?<=[cs]h|ss)es$|(?<=x)es$|s$", "", re.sub("ies$", "y", verb))


def _merge(found: re.Match[str]) -> str:
    """ "A person and a person" are two people."""
    first_count, quality, first, second_count, second = found.groups()
    plural = _PLURAL_OF.get(first.lower(), first.lower())
    if plural != _PLURAL_OF.get(second, second):
        return found[0]
    counts = [_count(count, noun) for count, noun in ((first_count, first), (second_count, second))]
    if all(counts) and (first_count or not quality):
        merged = f"{_NUMBERS[sum(counts)]} {quality}{plural}"
    else:
        merged = f"{quality}{plural}"
    return merged[0].upper() + merged[1:] if found[0][0].isupper() else merged


def _count(word: str | None, noun: str) -> int:
    """0 where it is not known."""
    return 1 if noun.lower() in _PLURAL_OF else _NUMBERS.index(word.lower()) if word and len(word) > 2 else 0
