"""Unicode normalisation that hostile text cannot make slow."""

import re
import unicodedata
from typing import Literal


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """`unicodedata.normalize`, which by itself takes quadratic time over a long run of combining marks."""
    if text.isascii():
        return text
    pieces = re.split(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})", text)
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)


def ascii_words(text: str) -> list[str]:
    """Its words in lower case and without accents, for making a name. Other alphabets are dropped."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", plain.lower())
