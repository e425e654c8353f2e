"""Whether a prompt asks for a description and nothing more.

A description heard as the answer to a question can do harm, and a needless notice cannot. So a prompt passes only if
every word of it is known to be harmless. No word that opens a question, or names a thing in the world, is known by
itself.
"""

import re

_LONGEST = 2000
_PICTURE = r"(?:image|picture|photo|photograph|screenshot|screen|scene)s?"
_THIS = rf"(?:(?:this|that|these|the|my) {_PICTURE}|this|that)"
_WHAT = (
    rf"what(?: is| s|s)(?: shown| depicted| visible| happening| going on)?(?: in| on)? {_THIS}(?: of)?"
    rf"|what can be seen (?:in|on) {_THIS}|what (?:is|s) happening here"
    rf"|what (?:do |can )?you (?:can )?see(?: (?:in|on) {_THIS})?|what does {_THIS} (?:show|depict)"
    r"|what am i looking at"
)
_REQUEST = re.compile(
    rf"\b(?:describe (?:{_WHAT})|(?:{_WHAT})(?=(?: please)?(?: ?\?| \.|$))"  # Not "What is this for?"
    rf"|describes?|describing|descriptions?|captions?|alt(?:ernative)? text|tell me about {_THIS})\b"
)
_MANNER = re.compile(
    r"\b(?:(?:can|could|would) you(?= (?:please )?(?:describe|caption|write|give|tell|provide|create|generate)\b)"
    r"|(?:for|to) (?:(?:an? |(?:someone|a person) who is )?(?:blind|visually impaired)(?: persons?| users?| people)?"
    r"|(?:someone|a person) who (?:cannot|can t) see|(?:a )?screen readers?(?: users?)?)|thank you"
    r"|if there is (?:any )?text ensure it is included|the main subject and clear action|the active voice"
    rf"|visual contents?|contents?(?= of \w+ {_PICTURE})|(?:use |using )?(?:plain|simple|meta) language"
    r"|(?:(?:\d+|one|two|three|few) (?:to |or )?)+(?:words|sentences?|characters))\b"
)
_HARMLESS = re.compile(
    rf"{_PICTURE}|an?|the|this|that|these|it|my|me|your|of|for|in|on|to|with|as|and|but|at|under|please|thanks|hi|hello"
    r"|write|create|generate|give|provide|tell|begin|be|keep|avoid|respond|reply|return|output"
    r"|(?:brief|short|concise|succinct|accurate|exact|simple|plain|clear)(?:ly)?|descriptive|detail(?:s|ed)?|specific"
    r"|much|most|possible|one|single|only|sentence|attached|following|shown|main|response|english"
    r"|text|format(?:ting)?|json|filler|words"
)


def asks_only_for_a_description(prompt: str) -> bool:
    """An empty prompt does."""
    if len(prompt) > _LONGEST:
        return False
    sentences = [_plain(sentence) for sentence in re.findall(r"[^.!?\n]+\??", prompt)]
    if any(sentence.endswith("?") and not _REQUEST.search(sentence) for sentence in sentences):
        return False
    words = _REQUEST.sub("", _MANNER.sub("", " . ".join(sentences))).replace("?", "").split()
    is_request = any(map(_REQUEST.search, sentences)) or not prompt.strip()
    return is_request and all(word == "." or _HARMLESS.fullmatch(word) for word in words)


def _plain(sentence: str) -> str:
    return " ".join(re.sub(r"""[,;:()"'\u2019-]""", " ", sentence.lower()).split())
