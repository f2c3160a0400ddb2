"""FlatZinc with the order of its items and the names of introduced variables taken out."""

import hashlib
import re
from collections import Counter, defaultdict

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|-?\d+(?:\.\d+)?(?:\.\.-?\d+(?:\.\d+)?)?|\w+')
_INTRODUCED = re.compile(r"X_INTRODUCED_\d+_")
_INTRODUCED_ARRAY = re.compile(r"array .*?: (X_INTRODUCED_\d+_)[^=]*= (\[.*\]);")
_ROUNDS = 3


def difference(flatzinc: str, twin: str) -> str | None:
    """An item that one has and the other lacks."""
    ours, theirs = _items(flatzinc), _items(twin)
    if Counter(key for key, _ in ours) == Counter(key for key, _ in theirs):
        return None
    return f"{len(ours)} items, and {len(theirs)} for the twin. " + next(
        f"Only {whose}: {item[:300]}"
        for whose, items, others in (
            ("the model has", ours, theirs),
            ("the twin has", theirs, ours),
        )
        for key, item in sorted(items, key=lambda it: len(it[1]))
        if Counter(k for k, _ in items)[key] > Counter(k for k, _ in others)[key]
    )


def without_comments(flatzinc: str) -> list[str]:
    return [line for line in flatzinc.splitlines() if line and not line.startswith("%")]


def _items(flatzinc: str) -> list[tuple[str, str]]:
    """Each item with a key, in which an introduced variable is known by the items that it is in.

    The key ignores the order of arguments, which the compiler sorts by introduced names.
    """
    lines = without_comments(flatzinc)
    arrays = {found[1]: found[2] for found in map(_INTRODUCED_ARRAY.fullmatch, lines) if found}
    items = [
        _INTRODUCED.sub(lambda name: arrays.get(name[0], name[0]), line)
        for line in lines
        if not _INTRODUCED_ARRAY.fullmatch(line)
    ]
    tokens = [_TOKEN.findall(item) for item in items]
    colours = dict.fromkeys(_INTRODUCED.findall(flatzinc), "")
    for _ in range(_ROUNDS):
        keys = [_digest([colours.get(token, token) for token in item]) for item in tokens]
        keys_of = defaultdict(list)
        for key, item in zip(keys, tokens, strict=True):
            for token in item:
                keys_of[token].append(key)
        colours = {name: _digest(keys_of[name]) for name in colours}
    return list(zip(keys, items, strict=True))


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()
