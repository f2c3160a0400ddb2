"""What the mutator knows of each language: enough to change one line and leave it valid."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

_COMPARISONS = {"==": "!=", "!=": "==", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}
_ARITHMETIC = {"+": "-", "-": "+", "*": "+", "/": "*", "+=": "-=", "-=": "+="}
_DOUBLE_QUOTED = r'''"(?:[^"\\]|\\.)*"'''
_SINGLE_QUOTED = r"""'(?:[^'\\]|\\.)*'"""
_CHARACTER = r"""'(?:[^'\\]|\\.)'"""
_TARGET = r"[A-Za-z_](?:[\w.\[\]>-]|::)*"
_CALL_OR_ASSIGNMENT = rf"{_TARGET}(?:\(.*\)| (?:[-+*|:]?=|<-) .*[^,(\[{{\\])"


@dataclass(frozen=True)
class Language:
    """Each pattern is for one line.

    `skipped` starts a line with no logic in it, and `inert` is text or a remark within one.
    `blocks` open and close what is inert over several lines. Operators are flipped only from
    where `condition` matches. `drops` say what stands in for each kind of whole statement.
    """

    skipped: str
    inert: str
    blocks: Mapping[str, str]
    opposites: Mapping[str, str]
    drops: Mapping[str, str]
    condition: str = r"^(?=.*(?:\b(?:if|elif|while|for|when|return|until|where)\b| \? ))"
    arithmetic: Mapping[str, str] = field(default_factory=lambda: _ARITHMETIC)
    unspaced: tuple[str, ...] = ("+", "-", "*", "==", "!=")


C_FAMILY = Language(
    skipped=r"#|//|/\*|\*|(?:import|using|static_assert|assert|template|throw)\b",
    inert=rf"{_DOUBLE_QUOTED}|{_CHARACTER}|//.*|/\*.*",
    blocks={"/*": "*/"},
    opposites={**_COMPARISONS, "&&": "||", "||": "&&"},
    drops={f"{_CALL_OR_ASSIGNMENT};": "{}"},
)
RUST = replace(
    C_FAMILY,
    skipped=r"#|//|/\*|\*[ /]|\*$"
    r"|(?:(?:pub )?(?:use|mod)|(?:debug_)?assert\w*|panic|unreachable)\b",
    # Without its semicolon, a line is the value of its block.
    drops={rf"\*?(?:{_CALL_OR_ASSIGNMENT}|{_TARGET}!?\(.*\))\??;": "();"},
)
# Go, JavaScript and others, in which a statement needs no semicolon.
SCRIPTED = replace(
    C_FAMILY,
    skipped=rf"{C_FAMILY.skipped}|from\b|exit\b|raise\b",
    opposites={**C_FAMILY.opposites, "===": "!==", "!==": "===", "and": "or", "or": "and"},
    drops={**C_FAMILY.drops, _CALL_OR_ASSIGNMENT: ""},
)
PYTHON = Language(
    skipped=r"#|(?:import|from|assert|raise|exit)\b",
    inert=rf"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|#.*",
    blocks={'"""': '"""', "'''": "'''"},
    opposites={**_COMPARISONS, "and": "or", "or": "and", "is not": "is"},
    drops={f"{_CALL_OR_ASSIGNMENT};?": "pass"},
)
OCAML = Language(
    skipped=r"#|\(\*|(?:open|assert|raise|type|val)\b",
    inert=rf"{_DOUBLE_QUOTED}|{_CHARACTER}|\(\*.*",
    blocks={"(*": "*)"},
    opposites={**_COMPARISONS, "=": "<>", "<>": "=", "&&": "||", "||": "&&"},
    # `name = value;` is a record's field, and no statement.
    drops={
        r"(?!(?:let|if|then|else|match|with|fun|function|while|for|try|begin|end|done|mutable)\b)"
        r"[A-Za-z_][\w.#']*(?:\(.*\)| (?::=|<-) .*"
        r"| [\w(\[!~\0](?:(?! [=:] | -> | in ).)*)(?<!;);": "();"
    },
    condition=r"\b(?:if|when|while)\b",
    arithmetic={**_ARITHMETIC, "+.": "-.", "-.": "+.", "*.": "+.", "/.": "*."},
)
MINIZINC = Language(
    skipped=r"%|/\*|(?:include|output)\b",
    inert=rf"{_DOUBLE_QUOTED}|%.*|/\*.*",
    blocks={"/*": "*/"},
    opposites={**_COMPARISONS, "=": "!=", "/\\": "\\/", "\\/": "/\\", "->": "<-", "<->": "xor"},
    drops={r"constraint\b.*;": "constraint true;"},
    # Every relation is a condition, but for the `=` that defines something.
    condition=r"^\s*(?:(?:predicate|function|test|array|var|par|int|float|bool|set|enum|let)\b"
    r"(?:(?:[^(]|\([^)]*\))*?(?: = |$)|.*)|\w+ = |)",
    arithmetic={**_ARITHMETIC, "div": "mod", "mod": "div"},
)
# Quoted text and here-documents are often the program itself, in whatever language.
SHELL = Language(
    skipped=r"#|//|/\*|\*|-- |(?:set|cd|chmod|mkdir|exit|sleep|apt|apt-get|pip3?|import|from|using"
    r"|open|static_assert|assert|template|raise|throw)\b",
    inert=r"(?!)",
    blocks={'"""': '"""', "/*": "*/", "(*": "*)"},
    opposites={
        **SCRIPTED.opposites,
        **{"<>": "=", "is not": "is"},
        **{"-eq": "-ne", "-ne": "-eq", "-lt": "-ge", "-gt": "-le", "-le": "-gt", "-ge": "-lt"},
    },
    drops={**C_FAMILY.drops, _CALL_OR_ASSIGNMENT: "pass"},
    unspaced=("+", "==", "!="),
)
SQL = replace(SCRIPTED, skipped="--", opposites={**SCRIPTED.opposites, "<>": "="}, drops={})

_BY_SUFFIX = {
    suffix: language
    for suffixes, language in (
        (".c .h .cc .cpp .cxx .hh .hpp .hxx .inc .inl .ipp .tcc .tpp .java .hx", C_FAMILY),
        (".rs", RUST),
        (".go .js .ts .rb .awk .pl", SCRIPTED),
        (".py", PYTHON),
        (".ml .mly .mll", OCAML),
        (".mzn", MINIZINC),
        (".sh .bash", SHELL),
        (".sql", SQL),
    )
    for suffix in suffixes.split()
}


def language_of(path: str, first_line: str = "") -> Language | None:
    if language := _BY_SUFFIX.get(PurePosixPath(path).suffix):
        return language
    if not first_line.startswith("#!"):
        return None
    if "python" in first_line:
        return PYTHON
    return SHELL if re.search(r"sh\b", first_line) else SCRIPTED
