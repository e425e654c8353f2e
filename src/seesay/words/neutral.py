"""Rewrites a caption so that it guesses no one's gender."""

import re

from seesay.words.nouns import tag, tokens_of
from seesay.words.phrases import replace_words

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
}
_NEUTRAL |= {"he": "they", "she": "they", "him": "them", "his": "their", "her": "their", "hers": "theirs"}
_NEUTRAL |= {"himself": "themselves", "herself": "themselves"}
_NEUTRAL |= {"baby boy": "baby", "baby girl": "baby", "baby boys": "babies", "baby girls": "babies"}
_LONGEST_FIRST = "|".join(sorted(_NEUTRAL, key=len, reverse=True))
_GENDERED = re.compile(rf"(?i)\b(?:(?:fe)?male and (?:a )?(?:fe)?male|{_LONGEST_FIRST})\b(?!-made| bugs?\b)")
_AFTER_AN_OBJECT = {"", "DT", "IN", "TO", "CC", "RB", "RP", "PRP$", "WRB", "VBZ"}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "ties": "tie", "lies": "lie"}
_PLURAL_OF = dict(_NOUNS.keys())
_NUMBERS = ["a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_GROUP = (
    rf"(?:(an|{'|'.join(_NUMBERS)}) )?((?:(?!(?:an?|and|of|with|the|{'|'.join(_NUMBERS)}) )\w+ ){{0,3}}?)"
    rf"({'|'.join(word for pair in _NOUNS for word in pair)})"
)
_TWO_GROUPS = re.compile(rf"\b{_GROUP}(?:, and|,| and) {_GROUP}\b", re.IGNORECASE)


def neutral(text: str) -> str:
    for word in reversed(list(_GENDERED.finditer(text))):
        text = _replace(text, *word.span())
    at = 0
    while found := _TWO_GROUPS.search(text, at):
        if not all(tag(word) in ("JJ", "JJR", "RB", "VBG") for word in found[2].lower().split()):
            at = found.start() + 1  # The first group begins further on.
        elif merged := _merged(found):
            text = replace_words(text, found.start(), found.end(), merged)
        else:
            at = found.end(3)
    return text


def _replace(text: str, start: int, end: int) -> str:
    word, after = text[start:end].lower(), [*tokens_of(text[end:]), ""][0]
    before = ["", *tokens_of(text[:start])][-1]
    if word.endswith("male") and tag(after).startswith(("NN", "JJ")) and not after.endswith("ing"):
        rest = end + 1 + len(after)  # "a female tennis player" is a tennis player.
        if " and " in word and not after.endswith("s"):
            return replace_words(text, start - len(before) - 1 if before == "a" else start, rest, f"two {after}s")
        return replace_words(text, start, rest, text[end + 1 : rest])
    new = _NEUTRAL.get(word, "person and a person")
    if word == "her" and tag(after) in _AFTER_AN_OBJECT and after not in ("back", "very"):
        new = "them"
    elif new == "they" and after in ("'s", "\u2019s"):
        new, end = "they are", end + 2
    elif new == "they" and after.endswith("s"):
        new, end = f"they {_plural_verb(after)}", end + 1 + len(after)
    elif word.startswith("groom") and (tag(before).startswith("NN") or before == "to"):  # "a woman grooms horses"
        return text
    return replace_words(text, start, end, new)


def _plural_verb(verb: str) -> str:
    return _PLURAL_VERBS.get(verb) or re.sub(r"(?<=[cs]h|ss)es$|(?<=x)es$|s$", "", re.sub("ies$", "y", verb))


def _merged(found: re.Match[str]) -> str | None:
    """Two people, for "a person and a person". None where the two differ."""
    number, quality, noun, other_number, other_quality, other_noun = (part.lower() for part in found.groups(""))
    plural = _PLURAL_OF.get(noun, noun)
    shares_quality = other_quality == quality or not (other_number or other_quality)
    if plural != _PLURAL_OF.get(other_noun, other_noun) or not shares_quality:
        return None
    counts = [_count(number, noun), _count(other_number, other_noun)]
    if all(counts) and sum(counts) < len(_NUMBERS) and (number or not quality):
        return f"{_NUMBERS[sum(counts)]} {quality}{plural}"
    return f"{quality}{plural}"


def _count(number: str, noun: str) -> int:
    """0 where it is not known."""
    return 1 if noun in _PLURAL_OF else _NUMBERS.index(number) if number in _NUMBERS else 0
