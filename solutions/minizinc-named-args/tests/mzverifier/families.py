"""The families of generated models. Each goes round its templates, so that a seed misses none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from mzverifier.calls import Function, Style
from mzverifier.case import Case
from mzverifier.markup import FAULT_MARK, Template, read_templates
from mzverifier.models import Model

_CALLS_IN_A_MODEL = 4
_CORNERS_IN_A_MODEL = 3
_SITES = read_templates("sites")
_CORNERS = [it for it in read_templates("corners") if "may-fail" not in it.flags]
_FAILURES = [it for it in read_templates("corners") if "may-fail" in it.flags]
_FAULTS = read_templates("faults")


@dataclass(frozen=True)
class Family:
    name: str
    count: int
    write: Callable[[Model, int], None]
    finish: Callable[[Model, str], Case] = Model.case

    def cases(self, seed: int) -> list[Case]:
        cases = []
        for number in range(self.count):
            model = Model(Random(f"{seed} {self.name} {number}"))
            self.write(model, number)
            cases.append(self.finish(model, f"{self.name}-{number}"))
        return cases


def _turn(templates: Sequence[Template], number: int, count: int) -> list[Template]:
    return [templates[(number * count + step) % len(templates)] for step in range(count)]


def _without(templates: Sequence[Template], *flags: str) -> list[Template]:
    return [template for template in templates if not template.flags & set(flags)]


def _calls(model: Model, number: int) -> None:
    for site in _turn(_SITES, number, _CALLS_IN_A_MODEL):
        model.add_call(site, Style())


def _overloads(model: Model, number: int) -> None:
    for site in _turn(_SITES, number, _CALLS_IN_A_MODEL):
        model.add_call(site, Style(overloads=model.rng.randint(2, 5)))


def _versions(model: Model, number: int) -> None:
    sites = [site for site in _SITES if "var" in site.flags]
    for site in _turn(sites, number, _CALLS_IN_A_MODEL):
        model.add_call(site, Style(overloads=model.rng.randint(2, 5), has_only_versions=True))


def _corners(model: Model, number: int) -> None:
    for corner in _turn(_CORNERS, number, _CORNERS_IN_A_MODEL - 1):
        model.add(corner)
    model.add(model.rng.choice(_CORNERS))
    model.add_call(model.rng.choice(_SITES), Style(overloads=2))


def _failures(model: Model, number: int) -> None:
    model.add(_FAILURES[number % len(_FAILURES)])


def _printed(model: Model, number: int) -> None:
    model.is_printable = True
    for site in _turn(_without(_SITES, "unprintable", "data"), number, 2):
        model.add_call(site, Style(overloads=model.rng.randint(1, 3)))
    model.add(_turn([it for it in _CORNERS if "printed" in it.flags], number, 1)[0])


def _checkers(model: Model, number: int) -> None:
    for site in _turn(_without(_SITES, "var", "data", "unchecked"), number, _CALLS_IN_A_MODEL):
        model.add_call(site, Style(overloads=model.rng.randint(1, 3)))


def _faults(model: Model, number: int) -> None:
    model.add(_FAULTS[number % len(_FAULTS)])
    model.add_call(model.rng.choice(_without(_SITES, "data", "static")), Style())


def _wrong_calls(model: Model, number: int) -> None:
    def on_its_own_line(function: Function) -> str | None:
        call = function.wrong_call()
        return call and f"⏎{FAULT_MARK}{call}⏎"

    style = Style(overloads=model.rng.choice([1, 3]))
    model.add_call(_turn(_without(_SITES, "in-string"), number, 1)[0], style, on_its_own_line)


SOLVED = (
    Family("calls", 2 * len(_SITES) // _CALLS_IN_A_MODEL + 1, _calls),
    Family("overloads", 4 * len(_SITES) // _CALLS_IN_A_MODEL, _overloads),
    Family("corners", 3 * len(_CORNERS) // (_CORNERS_IN_A_MODEL - 1), _corners),
    Family("versions", 40, _versions),
    Family("failures", 2 * len(_FAILURES), _failures),
)
REJECTED = (
    Family("faults", 2 * len(_FAULTS), _faults, Model.rejected_case),
    Family("wrong-calls", 60, _wrong_calls, Model.rejected_case),
)
PRINTED = Family("printed", 14, _printed, Model.single_file_case)
CHECKERS = Family("checkers", 6, _checkers, Model.checker_case)
