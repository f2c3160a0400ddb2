"""Written cases, for the rules of inference, which no twin shows. Their truth is the instruction.

A case in `templates/` starts with `== NAME` and its options. `(* rejected *)` ends the line of an
error, and `(* warning N *)` that of a warning. Any other case must run to its end with no warning
8, and with no warning 18 unless an option is `no-principal`. The seed fills in a polytype with its
values, and puts the case in a module or a functor.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from mlverifier.case import MAIN, Case, Outcome, Way

_TEMPLATES = Path(__file__).parent.parent / "templates"
_DRAWS_A_TEMPLATE = 2
_MARK = re.compile(r" *\(\* (?:rejected|warning (\d+)) \*\)")


@dataclass(frozen=True)
class Polytype:
    """`good` has it, and `less` has only its instance `mono`. `use` is an int that needs `@` at two
    types, and is `result` for `good`."""

    poly: str
    mono: str
    good: str
    less: str
    use: str
    result: int

    def fill(self, text: str) -> str:
        text = re.sub(r"\$use\((\w+)\)", lambda it: f"({self.use.replace('@', it[1])})", text)
        return re.sub(r"\$(\w+)", lambda it: str(getattr(self, it[1])), text)


POLYTYPES = (
    Polytype(
        poly="'a. 'a -> 'a",
        mono="int -> int",
        good="(fun x -> x)",
        less="(fun x -> x + 0)",
        use="if @ true then @ 3 else 0",
        result=3,
    ),
    Polytype(
        poly="'a. 'a list -> 'a list",
        mono="int list -> int list",
        good="List.rev",
        less="(fun items -> 0 :: items)",
        use='List.hd (@ [1; 4]) + String.length (List.hd (@ ["ab"]))',
        result=6,
    ),
    Polytype(
        poly="'b 'a. 'a * 'b -> 'b * 'a",
        mono="int * int -> int * int",
        good="(fun (x, y) -> (y, x))",
        less="(fun ((x : int), (y : int)) -> (x, y))",
        use="fst (@ (1.5, 7)) + snd (@ (2, 'c'))",
        result=9,
    ),
    Polytype(
        poly="'r. ([> `A of int ] as 'r) -> int",
        mono="[ `A of int | `B ] -> int",
        good="(function `A n -> n | _ -> 10)",
        less="(function `A n -> n | `B -> 10)",
        use="@ (`A 2 : [ `A of int ]) + @ (`B : [ `A of int | `B ])",
        result=12,
    ),
    Polytype(
        poly="'o. (< size : int; .. > as 'o) -> int",
        mono="< size : int > -> int",
        good="(fun o -> o#size)",
        less="(fun (o : < size : int >) -> o#size)",
        use="@ (object method size = 1 end) + @ (object method size = 3 method more = () end)",
        result=4,
    ),
    Polytype(
        poly="'a. 'a option * ('a -> 'a array)",
        mono="int option * (int -> int array)",
        good="(None, fun x -> [| x; x |])",
        less="(Some 1, fun x -> [| x; x |])",
        use="truncate (snd @ 2.5).(1) + (snd @ 5).(0)",
        result=7,
    ),
    Polytype(
        poly="'a. 'a tag -> 'a",
        mono="int tag -> int",
        good='(fun (type t) (tag : t tag) : t -> match tag with Int -> 4 | Text -> "s")',
        less="(fun (_ : int tag) -> 4)",
        use="@ Int + String.length (@ Text)",
        result=5,
    ),
    Polytype(
        poly="'a. ('b. 'b -> 'b) -> 'a -> 'a",
        mono="('b. 'b -> 'b) -> int -> int",
        good="(fun (k : 'b. 'b -> 'b) x -> k k x)",
        less="(fun (k : 'b. 'b -> 'b) x -> k x + 0)",
        use="if @ Fun.id true then @ (fun x -> x) 8 else 0",
        result=8,
    ),
)
_PRELUDE = (
    "type _ tag = Int : int tag | Text : string tag type (_, _) eq = Refl : ('a, 'a) eq "
    "type user = ($poly) -> int let use (f : $poly) = $use(f) let check n = assert (n = $result)"
)
_PLACES = (
    ("", ""),
    ("module Place = struct", "end"),
    ("module Place () = struct", "end module _ = Place ()"),
    ("let () = let module Place = struct", "end in ()"),
)


def topics() -> list[str]:
    return sorted(path.stem for path in _TEMPLATES.glob("*.txt"))


def corners(topic: str, seed: int, draws: int = _DRAWS_A_TEMPLATE) -> Iterator[Case]:
    text = (_TEMPLATES / f"{topic}.txt").read_text(encoding="utf-8")
    for template in re.split(r"^== ", text, flags=re.M)[1:]:
        header, body = template.split("\n", 1)
        name, *options = header.split()
        rng = Random(f"{name}-{seed}")
        for number, polytype in enumerate(rng.sample(POLYTYPES, draws if "$" in body else 1)):
            opening, closing = rng.choice(_PLACES)
            ending = f"let () = print_int {(token := rng.randrange(10**6))}"
            program = polytype.fill(f"{opening} {_PRELUDE}\n{body}{ending} {closing}\n")
            way: Way = rng.choice(("native", "toplevel", "reprinted"))
            yield from _cases(f"{name}-{seed}-{number}", program, str(token), tuple(options), way)


def _cases(name: str, marked: str, output: str, options: tuple[str, ...], way: Way) -> list[Case]:
    files, runs = {MAIN: _MARK.sub("", marked)}, Outcome.prints(output)
    mark = _MARK.search(marked)
    if not mark:
        strict = (*(it for it in options if it != "no-principal"), "-w", "+8", "-warn-error", "+8")
        principal: tuple[Way, ...] = () if "no-principal" in options else ("principal",)
        return [Case(name, files, runs, ("bytecode", *principal, way), strict)]
    rejected = Outcome.rejected(MAIN, marked.count("\n", 0, mark.start()) + 1)
    if not mark[1]:
        return [Case(name, files, rejected, ("typing", "principal"), options)]
    strict = (*options, "-w", f"+{mark[1]}", "-warn-error", f"+{mark[1]}")
    warns: Way = "principal" if mark[1] == "18" else "typing"
    return [
        Case(f"{name}-warns", files, rejected, (warns,), strict),
        Case(name, files, runs, ("bytecode", way), options),
    ]
