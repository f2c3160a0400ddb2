"""Generates histories. A step names its container by a number, so any steps are valid."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from loroverifier import steps
from loroverifier.steps import History, Word

Weights = Mapping[str, float]

# Each pair of neighbours collides under some careless way of joining or escaping keys.
_AWKWARD_KEYS = (
    "",
    "k",
    "k/k",
    "/",
    "\\",
    "\\/",
    "%2F",
    "~1",
    ">",
    "k:Map",
    "Text",
    "0@1",
    "\0",
    "🦜:é",
)
_START: Weights = {"ensure": 5, "create": 3, "edit": 4}
_WRITES: Weights = {
    **{"ensure": 7, "again": 6, "create": 2, "edit": 14},
    **{"hide": 5, "delete": 1, "set": 1, "touch": 2, "commit": 5},
}
_MAIL: Weights = {"post": 5, "receive": 7, "receive-all": 0.5}
_PULLS: Weights = {"pull": 4, "sync": 0.5}
_LOOKS: Weights = {"look": 2, "watch": 0.5, "reveal": 0.3}
_GOING_BACK: Weights = {"undo": 7, "redo": 3, "revert": 1, "mark": 2, "commit": 9}
_NESTING: Weights = {**_WRITES, "create": 5, "hide": 7, "commit": 9, "mark": 3}
_REMAKING: Weights = {
    **{**_GOING_BACK, "undo": 14, "revert": 3, "commit": 1},
    **{"edit": 2, "hide": 1, "again": 2, "reveal": 1, "reload": 0.2},
}


@dataclass(frozen=True)
class Family:
    """`phases` are the weights of the verbs, for each part of a history in turn."""

    name: str
    count: int
    phases: tuple[Weights, ...]
    replicas: tuple[int, ...] = (2, 3, 4)
    has_ordinary_parents: bool = True
    most_steps: int = 110

    @property
    def goes_back(self) -> bool:
        return any("undo" in weights for weights in self.phases)

    def history(self, seed: int, number: int) -> History:
        name = f"{self.name}-{seed}-{number}"
        return History(name, _Writer(self, Random(name)).history())

    def histories(self, seed: int) -> list[History]:
        return [self.history(seed, number) for number in range(self.count)]


FAMILIES = (
    Family("convergence", 500, ({**_WRITES, **_MAIL, **_LOOKS, "pull": 1},)),
    Family("reloads", 400, ({**_WRITES, **_PULLS, **_LOOKS, "reload": 4},)),
    Family(
        "versions",
        300,
        ({**_WRITES, **_PULLS, **_LOOKS, "mark": 4, "checkout": 2, "export": 2, "reload": 0.5},),
    ),
    Family("diffs", 300, ({**_WRITES, **_PULLS, "mark": 5, "apply": 3, "reload": 0.5},)),
    Family(
        "undo",
        500,
        (
            {**_WRITES, **_PULLS, "commit": 9, "mark": 1},
            {**_WRITES, **_LOOKS, **_GOING_BACK, "reload": 0.5},
        ),
        replicas=(1, 2, 2, 3),
        has_ordinary_parents=False,
    ),
    Family(
        "recreated-parents",
        600,
        (_NESTING, _REMAKING, {**_NESTING, **_GOING_BACK}, _REMAKING),
        replicas=(1,),
        most_steps=200,
    ),
    Family("older-client", 100, ({**_WRITES, **_PULLS, **_LOOKS, "relay": 1.5},)),
)


class _Writer:
    """With few keys, each mostly of one kind, replicas meet on a child and show it again."""

    def __init__(self, family: Family, rng: Random) -> None:
        self._family, self._rng = family, rng
        self._replicas = range(rng.choice(family.replicas))
        # See "Where a history is cut short" in histories.md.
        is_shared_undo = family.goes_back and len(self._replicas) > 1
        allowed = [kind for kind in steps.KINDS if not (is_shared_undo and kind == "movable-list")]
        kinds = ["map", *rng.choices(allowed, k=rng.randint(1, 2))]
        names = rng.sample(_AWKWARD_KEYS if rng.random() < 0.3 else "klmnpq", 2 * len(kinds))
        keys = [steps.encoded_key(name) for name in names]
        self._slots = {
            "ensure": list(zip(keys[::2], kinds, strict=True)),
            "create": list(zip(keys[1::2], kinds, strict=True)),
        }

    def history(self) -> tuple[str, ...]:
        rng, phases = self._rng, self._family.phases
        lines = [f"{it} {rng.choice(('watch', 'commit'))}" for it in self._replicas]
        if self._family.goes_back:
            lines += [f"{replica} track" for replica in self._replicas]
        if rng.random() < 0.7:
            lines += [self._step(0, verb) for verb in self._verbs(_START, rng.randint(4, 20))]
            lines += ["0 sync", "0 mark"]
        replica = 0
        for weights in phases:
            for verb in self._verbs(
                weights, rng.randint(30, self._family.most_steps) // len(phases)
            ):
                replica = rng.choice(self._replicas) if rng.random() < 0.4 else replica
                lines.append(self._step(replica, verb))
                if verb == "reload" and self._family.goes_back:
                    lines.append(f"{replica} track")
        return (*lines, "0 sync", *(f"{it} look" for it in self._replicas), f"{replica} reveal")

    def _verbs(self, weights: Weights, count: int) -> list[str]:
        """Leaving some verbs nearly out, and others in excess, reaches more than an even mix."""
        tilted = [weight * self._rng.choice((0.2, 1, 1, 2)) for weight in weights.values()]
        return self._rng.choices(list(weights), tilted, k=count)

    def _step(self, replica: int, verb: str) -> str:
        rng, anywhere = self._rng, [*self._slots["ensure"], *self._slots["create"]]
        key, kind = rng.choice(self._slots.get(verb, anywhere))
        if rng.random() < 0.15:
            key = rng.choice(anywhere)[0]
        words = {steps.KEY: key, steps.KIND: kind}
        arguments = [words.get(word) or self._word(verb, word) for word in steps.ARGUMENTS[verb]]
        return " ".join([str(replica), verb, *arguments])

    def _word(self, verb: str, word: Word) -> str:
        rng = self._rng
        match word:
            case steps.TARGET:
                is_lasting = verb == "ensure" and not self._family.has_ordinary_parents
                return f"{'@' if is_lasting else '#'}{rng.randrange(rng.choice((2, 60)))}"
            case steps.REPLICA:
                return str(rng.choice(self._replicas))
            case steps.VALUE:
                return rng.choice(("null", str(rng.randrange(100))))
            case steps.NUMBER:
                return str(rng.randrange(10**6 if verb == "edit" else rng.choice((2, 20))))
        return rng.choice(word.pattern.split("|"))
