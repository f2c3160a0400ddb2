"""Spell a STEP file as other CAD systems do, with the same meaning."""

import random
import re

_TOKEN = re.compile(r"'(?:[^']|'')*'|#\d+|\s+|[^'#\s,;]+|[,;]")
_COMMENTS = ("/* name */", "/* it's #1=PRODUCT('a'); */", "/**/")


def respelt(text: str, draw: random.Random) -> str:
    """Other numbers, other white space, comments and the line ends of Windows."""
    head, start, data = text.partition("\nDATA;")
    factor, offset = draw.choice([1, 10, 37]), draw.randrange(1, 10**6)
    space = draw.choice(["", " ", "  "])
    pieces = []
    for token in _TOKEN.findall(data):
        if token.startswith("#"):
            pieces.append(f"#{int(token[1:]) * factor + offset}")
        elif token == ",":
            pieces.append(f",{draw.choice(_COMMENTS)}" if draw.random() < 0.03 else f",{space}")
        elif token == ";":
            pieces.append(draw.choice([";", ";\n", ";\n\n"]))
        else:
            pieces.append(space if token.isspace() else token)
    return (head + start + "\n" + "".join(pieces)).replace("\n", "\r\n")
