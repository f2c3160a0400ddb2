"""Writes a random program by filling the holes of forms with other forms."""

import itertools
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hxverifier.generate.forms import Form, read_forms

FORMS = read_forms(Path(__file__).with_name("forms.txt").read_text(encoding="utf-8"))

_HOLE = re.compile(r"\[\[([a-z][^\[\]]*)\]\]")
_FRESH_NAME = re.compile(r"%([a-c])\b")
_MAX_DEPTH = 8
_PAUSE_SHARE = 0.55
# Forms with holes that one statement at the top of a method may use.
_FORMS_PER_STATEMENT = 12

_CLASS = """import Parts;{imports}
import Transcript.log;
import Transcript.note;

class {name} extends Parts {{
public static function main() {{ Rig.race(@:coroutine (seed:Int) -> new {name}().run(seed)); }}
@:coroutine override function step(value:Int):Int {{ {step} return value % 101; }}
@:coroutine function assist(value:Int):Int {{ {assist} return value % 101; }}
@:coroutine function run(value:Int):Int {{ {run} drain(); report(); return value; }}
}}
"""


@dataclass(frozen=True)
class Site:
    """Where a suspension stands: the innermost construct, and its position in that one."""

    construct: str
    position: str
    depth: int


@dataclass(frozen=True)
class Draft:
    name: str
    source: str
    sites: Mapping[int, Site]


@dataclass(frozen=True)
class _Scope:
    methods: tuple[str, ...]
    site: Site = Site("method", "body", 0)
    assignable: tuple[str, ...] = ("value",)
    readable: tuple[str, ...] = ("value",)
    can_suspend: bool = True
    can_return: bool = True
    in_loop: bool = False


def write_program(name: str, topics: Mapping[str, int], draw: random.Random) -> Draft:
    """`topics` weighs the sections of forms.txt."""
    writer = _Writer(topics, draw)
    source = _CLASS.format(
        name=name,
        imports="\nimport Sites;" if "site" in topics else "",
        step=writer.body(1, _Scope(methods=("super.step",))),
        assist=writer.body(2, _Scope(methods=("step",))),
        run=writer.body(5, _Scope(methods=("step", "assist"))),
    )
    return Draft(name, _lay_out(source), writer.sites)


class _Writer:
    def __init__(self, topics: Mapping[str, int], draw: random.Random) -> None:
        self.sites: dict[int, Site] = {}
        self._topics = topics
        self._draw = draw
        self._numbers = itertools.count(1)
        self._forms_left = 0

    def body(self, statements: int, scope: _Scope) -> str:
        parts = []
        for _ in range(statements):
            self._forms_left = _FORMS_PER_STATEMENT
            parts.append(self._write("statement", scope))
        return " ".join(parts)

    def _write(self, kind: str, scope: _Scope) -> str:
        depth = scope.site.depth
        if self._forms_left <= 0 or self._draw.random() < depth / _MAX_DEPTH:
            pauses = scope.can_suspend and self._draw.random() < _PAUSE_SHARE
            return self._fill(self._draw.choice(FORMS["pause" if pauses else "leaf", kind]), scope)
        self._forms_left -= 1
        fitting = {
            topic: forms
            for topic in self._topics
            if (forms := [form for form in FORMS.get((topic, kind), ()) if _fits(form, scope)])
        }
        (topic,) = self._draw.choices(list(fitting), [self._topics[topic] for topic in fitting])
        return self._fill(self._draw.choice(fitting[topic]), scope)

    def _exit(self, position: str, scope: _Scope) -> str:
        if position == "throw":
            return self._fill(self._draw.choice(FORMS["throw", "exit"]), scope)
        topic = "loop" if scope.in_loop and self._draw.random() < 0.9 else "flow"
        return self._fill(self._draw.choice(FORMS[topic, "exit"]), scope)

    def _fill(self, form: Form, scope: _Scope) -> str:
        names = {letter: f"{letter}{next(self._numbers)}" for letter in "abc"}
        template = _FRESH_NAME.sub(lambda match: names[match[1]], form.template)
        return _HOLE.sub(lambda match: self._hole(match[1].split(), form, names, scope), template)

    def _hole(self, words: list[str], form: Form, names: Mapping[str, str], scope: _Scope) -> str:
        if len(words) == 1:
            return self._word(words[0], scope)
        kind, position, *options = words
        inner = replace(scope, site=Site(form.construct, position, scope.site.depth + 1))
        for option in options:
            inner = _apply(option, names, inner)
        if kind == "exit":
            return self._exit(position, inner)
        if kind == "block":
            count = self._draw.randint(1, 2)
            return " ".join(self._write("statement", inner) for _ in range(count))
        return self._write(kind, inner)

    def _word(self, word: str, scope: _Scope) -> str:
        if word in ("site", "pause"):
            number = next(self._numbers)
            if word == "pause":
                self.sites[number] = scope.site
            return str(number)
        choices = {
            "var": scope.assignable,
            "val": scope.readable,
            "method": scope.methods,
            "digit": tuple("0123456789"),
        }
        return self._draw.choice(choices[word])


def _fits(form: Form, scope: _Scope) -> bool:
    if form.suspends and not scope.can_suspend:
        return False
    if "[[exit jump" in form.template and not scope.can_return:
        return False
    # `super` cannot be bound, and a closure cannot use it.
    if "[[method]].bind" in form.template and "super.step" in scope.methods:
        return False
    return "[[method]]" not in form.template or bool(scope.methods)


def _apply(option: str, names: Mapping[str, str], scope: _Scope) -> _Scope:
    match option.split("="):
        case ["var", letter]:
            scope = replace(scope, assignable=(*scope.assignable, names[letter]))
            return replace(scope, readable=(*scope.readable, names[letter]))
        case ["val", letter]:
            return replace(scope, readable=(*scope.readable, names[letter]))
        case ["loop"]:
            return replace(scope, in_loop=True)
        case ["sealed"]:
            return replace(scope, in_loop=False, can_return=False)
        case ["function" | "coroutine" as kind]:
            methods = tuple(method for method in scope.methods if "super" not in method)
            closure = replace(scope, methods=methods, in_loop=False, can_return=True)
            return replace(closure, can_suspend=kind == "coroutine")
    raise ValueError(f"forms.txt has the unknown option {option}")


def _lay_out(source: str) -> str:
    """A statement to a line, so that a person can read a program that failed."""
    lines, depth = [], 0
    for line in re.sub(r"([{;]) ", "\\1\n", source).splitlines():
        lines.append("\t" * (depth - line.startswith("}")) + line if line else "")
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"
