"""The lines that a user's history may hold. examples/README.md explains them."""

import re
from collections.abc import Mapping, Sequence
from random import Random

from wcverifier.options import OF_DATABASE, OF_FAMILY, Option
from wcverifier.planner import JOBS
from wcverifier.reading import LOOKUPS
from wcverifier.records import POOL_BYTES

MAX_VALUE_BYTES = 250_000
_KEY, _NAME, _VALUE = r"\w{1,200}", r"\w{0,200}", r"[0-9]{1,6}(@[0-9]{1,7})?"
_EDIT = rf"(plain|{_NAME}(={_VALUE}|[-+~]|<{_NAME}))"
_FLAG = r"(no-fill|no-verify|cache-only|lazy|pin|@\w{1,20})"
_LOOK = rf"({_NAME}\?|whole)"
_RULE = rf"(({_LOOK}|{_EDIT}),)*({_LOOK}|{_EDIT}|remove)|({_LOOK},)*>{_KEY}"
# Each word of a form, with its pattern and what to write.
_WORDS = {
    "FAMILY": ("[ab]", "a or b"),
    "OVER": ("a|b|both|groups", "a, b, both or groups"),
    "FAMILY-OR-GROUPS": ("a|b|groups", "a, b or groups"),
    "KEY": (_KEY, "up to 200 letters, digits and underscores"),
    "NAME": (r"\w{1,20}", "up to 20 letters, digits and underscores"),
    "VALUE": (_VALUE, "a size in bytes, such as 500"),
    "COLUMN": (f"{_NAME}={_VALUE}", "a name and a size, such as body=500"),
    "EDITS": (f"same|{_EDIT}(,{_EDIT})*", "edits with commas between, such as body=500,old-"),
    "RULE": (f"{_KEY}:({_RULE})", "a key and its edits, such as k1:body?,old-"),
    "FLAGS": (f"-|{_FLAG}(,{_FLAG})*", "- for none, or flags with commas between"),
    "BATCH-FLAGS": (rf"-|[1-9][0-9]{{0,8}}|{_FLAG}(,{_FLAG})*", "-, flags or a soft limit"),
    "ITERATOR-FLAGS": ("-|(lazy|pin|tailing)(,(lazy|pin))*", "-, or of tailing, lazy and pin"),
    "MOVE": (f"all|all-back|(first|last|next|prev|[<>]{_KEY})!?", "a move, such as first or all"),
    "LEVEL": ("[0-2]", "0, 1 or 2"),
    "CUTOFF": (OF_FAMILY["blob_garbage_collection_age_cutoff"].pattern, "a number from 0 to 1"),
    "API": ("v3|v4", "v3 or v4"),
    "VIEW": (
        "main|read-only|compacted|secondary|checkpoint|backup",
        "main, read-only, compacted, secondary, checkpoint or backup",
    ),
    "FAULT": ("read|flip|blind|write|kill", "read, flip, blind, write or kill"),
    "COUNT": ("[0-9]{1,4}", "a number under 10000"),
    "OPTION": (r"\w+=\S+", "NAME=VALUE"),
}
# The last word may have a mark: ? for at most one, * for any number, + for at least one.
_FORMS = {
    "open": "OPTION*",
    "set": "FAMILY OPTION+",
    "put": "FAMILY KEY VALUE",
    "entity": "FAMILY KEY COLUMN*",
    "merge": "FAMILY KEY EDITS",
    "overlay": "FAMILY KEY EDITS",
    "delete-range": "FAMILY KEY KEY",
    "drop-files": "FAMILY KEY KEY",
    "push": "FAMILY LEVEL",
    "compact-range": "FAMILY KEY KEY CUTOFF?",
    "filter": "FAMILY API RULE*",
    "scan": "OVER FLAGS MOVE+",
    "iterator": "NAME OVER ITERATOR-FLAGS",
    "move": "NAME MOVE+",
    "use": "VIEW",
    "kill": "",
    "fault": "FAULT COUNT",
    **dict.fromkeys(("delete", "single-delete"), "FAMILY KEY"),
    **dict.fromkeys(("flush", "compact"), "FAMILY"),
    **dict.fromkeys(("snapshot", "release", "refresh", "close"), "NAME"),
    **dict.fromkeys(LOOKUPS, "FAMILY FLAGS KEY+"),
    "multi-get": "FAMILY BATCH-FLAGS KEY+",
    "multi-get-entity": "FAMILY-OR-GROUPS BATCH-FLAGS KEY+",
}
_ANY_CASE = ("FAMILY", "OVER", "FAMILY-OR-GROUPS", "API", "VIEW", "FAULT")
_WITH_VALUES = {"VALUE": "^", "COLUMN": "=", "EDITS": "=", "RULE": "="}
_MAX_BATCH = 32


class GrammarError(Exception):
    """Says what to write instead."""


def canonical(words: Sequence[str], line_number: int) -> str:
    """The line as the planner takes it. A value with no offset gets one from its place."""
    if not words:
        return ""
    verb, given = words[0].lower(), words[1:]
    if verb not in _FORMS:
        raise GrammarError(f"{words[0][:40]!r} is no operation; use {', '.join(sorted(_FORMS))}")
    given, rest = (given[:2], given[2:]) if verb == "fault" else (given, [])
    kinds = _kinds(verb, len(given))
    rng = Random(line_number)
    line = [verb, *(_word(verb, kind, it, rng) for kind, it in zip(kinds, given, strict=True))]
    if verb == "fault":
        line.append(_faulted(line[1], rest, line_number))
    _require_sense(line)
    return " ".join(line)


def _kinds(verb: str, count: int) -> list[str]:
    form = _FORMS[verb]
    kinds, mark = form.rstrip("?*+").split(), form[-1:]
    least = len(kinds) - (mark in ("?", "*"))
    if count < least or (count > len(kinds) and mark not in ("*", "+")):
        raise GrammarError(f"write it as: {verb} {form.rstrip('?*+')}".strip())
    return (kinds + kinds[-1:] * count)[:count]


def _word(verb: str, kind: str, word: str, rng: Random) -> str:
    pattern, advice = _WORDS[kind]
    word = word.lower() if kind in _ANY_CASE else word
    if not re.fullmatch(pattern, word):
        raise GrammarError(f"{word[:40]!r} is no {kind}; write {advice}")
    if kind == "OPTION":
        return _option(word, OF_FAMILY if verb == "set" else OF_FAMILY | OF_DATABASE)
    if kind in _WITH_VALUES:
        sized = rf"({_WITH_VALUES[kind]})([0-9]+)(?:@([0-9]+))?"
        return re.sub(sized, lambda it: it[1] + _value(int(it[2]), it[3], rng), word)
    return word


def _value(size: int, offset: str | None, rng: Random) -> str:
    if size > MAX_VALUE_BYTES or int(offset or 0) + size > POOL_BYTES:
        raise GrammarError(
            f"a value may have {MAX_VALUE_BYTES} bytes, and must end by the offset {POOL_BYTES}"
        )
    return f"{size}@{offset or rng.randrange(POOL_BYTES - size)}"


def _option(word: str, known: Mapping[str, Option]) -> str:
    name, value = word.split("=", 1)
    name, value = name.lower(), value.lower() if value.lower() in ("true", "false") else value
    if name not in known:
        raise GrammarError(f"{name[:40]!r} cannot be set here; use {', '.join(known)}")
    if not re.fullmatch(known[name].pattern, value, re.ASCII):
        option = known[name]
        raise GrammarError(f"{name} must match {option.pattern}, as {option.start} does")
    return f"{name}={value}"


def _faulted(kind: str, words: Sequence[str], line_number: int) -> str:
    allowed = JOBS if kind in ("write", "kill") else (*JOBS, *LOOKUPS, "scan", "overlay")
    if not words or words[0].lower() not in allowed:
        raise GrammarError(f"end it with the operation to strike, one of {', '.join(allowed)}")
    line = canonical(words, line_number)
    if kind == "flip" and "no-verify" in line:
        raise GrammarError("nothing can find a flipped bit under no-verify; drop that flag")
    return line


def _require_sense(line: Sequence[str]) -> None:
    match line:
        case [verb, _, flags, *_] if verb in (*LOOKUPS, "scan") and flags.count("@") > 1:
            raise GrammarError("a read has one snapshot; drop the others")
        case ["iterator", _, "both" | "groups", flags] if "tailing" in flags:
            raise GrammarError("a tailing iterator has one family; write a or b")
        case ["compact-range", _, first, last, *_] if first > last:
            raise GrammarError("its keys are out of order; swap them")
        case [_, over, flags, *keys] if line[0].startswith("multi") and flags.isdigit():
            if over == "groups" or len(keys) > _MAX_BATCH:
                raise GrammarError(
                    f"with a soft limit, give one family and {_MAX_BATCH} keys at most"
                )
