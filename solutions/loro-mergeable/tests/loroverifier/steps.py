"""The grammar of a history. `histories.md` says what each step does."""

import re
from dataclasses import dataclass
from urllib.parse import quote

KINDS = ("map", "list", "movable-list", "text", "tree", "counter")
MAX_REPLICAS = 10


@dataclass(frozen=True)
class History:
    name: str
    steps: tuple[str, ...]

    def text(self) -> str:
        return "".join(f"{step}\n" for step in self.steps)


@dataclass(frozen=True)
class Word:
    """`label` says what is expected, in an error."""

    label: str
    pattern: str

    def accepts(self, word: str) -> bool:
        return re.fullmatch(self.pattern, word, re.ASCII) is not None


def one_of(*words: str) -> Word:
    return Word(f"one of {', '.join(words)}", "|".join(words))


def encoded_key(key: str) -> str:
    return quote(key, safe="") or "%"


_KEY_PATTERN = r"(?:%|(?:[^%/]|%[0-9A-Fa-f]{2})+)"
REPLICA = Word(f"a replica from 0 to {MAX_REPLICAS - 1}", r"\d")
NUMBER = Word("a number of up to 9 digits", r"\d{1,9}")
KEY = Word("a key, with %25 for % and %2F for /", _KEY_PATTERN)
TARGET = Word("a path from /a or /b, or #N or @N", rf"[#@]\d{{1,9}}|/[ab](?:/{_KEY_PATTERN})*")
KIND = one_of(*KINDS)
VALUE = Word("null or a number of up to 9 digits", r"null|-?\d{1,9}")
POSTED = ("updates", "json", "snapshot")
RELOADED = ("snapshot", "updates", "json", "fork", "snapshot-at", "shallow", "state-only")
EXPORTED = ("snapshot-at", "shallow", "state-only")
RELAYED = ("snapshot", "updates", "snapshot-at", "shallow", "state-only")

ARGUMENTS: dict[str, tuple[Word, ...]] = {
    "ensure": (TARGET, KEY, KIND),
    "create": (TARGET, KEY, KIND),
    "set": (TARGET, KEY, VALUE),
    "delete": (TARGET, KEY),
    "edit": (TARGET, NUMBER),
    "hide": (TARGET,),
    "again": (NUMBER,),
    "touch": (NUMBER,),
    "commit": (),
    "watch": (),
    "look": (),
    "reveal": (),
    "post": (one_of(*POSTED),),
    "receive": (NUMBER,),
    "receive-all": (),
    "pull": (REPLICA,),
    "sync": (),
    "reload": (one_of(*RELOADED),),
    "relay": (one_of(*RELAYED), one_of(*RELAYED)),
    "mark": (),
    "checkout": (NUMBER,),
    "export": (NUMBER, one_of(*EXPORTED)),
    "apply": (NUMBER, NUMBER),
    "revert": (NUMBER,),
    "track": (),
    "undo": (),
    "redo": (),
}
