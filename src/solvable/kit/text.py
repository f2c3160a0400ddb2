"""Make text from a submission or a user safe to show in a terminal."""

import unicodedata

# Control and format characters move the cursor or reorder text; surrogates cannot be encoded.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def printable(text: str) -> str:
    """Spell out every character that a terminal would act on, except newlines and tabs."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1]
        if character not in "\n\t" and unicodedata.category(character) in _UNSAFE_CATEGORIES
        else character
        for character in text.replace("\r\n", "\n")
    )


def printable_line(text: str) -> str:
    """The same, on one line."""
    return printable(text).replace("\n", " ").replace("\t", " ")
