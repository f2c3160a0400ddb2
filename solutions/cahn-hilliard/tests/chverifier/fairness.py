"""Whether the gate is fair on an instance: in range, smooth and well conditioned."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from chharness.instance import Instance
from chharness.oracle import compile_with_oracle

_SOURCES = Path(__file__).resolve().parent.parent / "survey"
# What is left beyond these degrees must be well under the gate.
_DEGREES = {"radial": 192, "angular": 320, "time": 1024}
_TAIL = 1e-7
_MOST_C, _LEAST_FINAL_C = 2, 0.05
# In outer radii: half the spacing of the survey's lattice, so that it misses none.
_SINGULARITY_DISTANCE = 0.004


@dataclass(frozen=True)
class Survey:
    program: Path

    @classmethod
    def build(cls, folder: Path, *flags: str) -> "Survey":
        return cls(compile_with_oracle(sorted(_SOURCES.glob("*.cpp")), folder / "survey", *flags))

    def amplification(self, instance: Instance) -> float:
        return self._run(instance, "amplification")["amplification"]

    def objections(self, instance: Instance, amplification_limit: float) -> list[str]:
        """Each gives the place and the fix. A later test needs the earlier ones to have passed."""
        if found := list(_out_of_range(instance)) or list(self._roughness(instance)):
            return found
        if (growth := self.amplification(instance)) <= amplification_limit:
            return []
        return [
            f"solution: amplifies errors {growth:.3g} times, over {amplification_limit:g}; shorten "
            "final_time, or keep |c| above 0.58 outside interfaces no wider than sqrt(2) epsilon"
        ]

    def _roughness(self, instance: Instance) -> Iterator[str]:
        found = self._run(instance, "smoothness", *map(str, _DEGREES.values()))
        if not found["finite"]:
            yield (
                "solution: it or a derivative is not finite somewhere in the ring; keep what is "
                "under a root, a logarithm or a division positive from t = 0 to final_time"
            )
        elif found["singularity"] < _SINGULARITY_DISTANCE:
            yield (
                f"solution: is singular near ({found['singular_x']:.2g}, "
                f"{found['singular_y']:.2g}), where a root, logarithm, divisor or atan2 is zero; "
                "move that point out of the ring, or round it off as in sqrt(x^2 + y^2 + 0.01)"
            )
        elif found["largest"] > _MOST_C:
            yield f"solution: reaches {found['largest']:.3g}; scale it to {_MOST_C} or less in size"
        elif found["final_size"] < _LEAST_FINAL_C:
            yield (
                f"solution: ends with a root mean square of {found['final_size']:.2g}, too small "
                f"for a relative error; raise it to {_LEAST_FINAL_C}"
            )
        else:
            for direction, degree in _DEGREES.items():
                if (tail := found[direction] / found["final_size"]) > _TAIL:
                    yield (
                        f"solution: is too rough in the {direction} direction, with {tail:.1e} of "
                        f"it beyond degree {degree}, over {_TAIL:g}; remove jumps, and widen or "
                        "slow its sharpest feature"
                    )

    def _run(self, instance: Instance, *arguments: str) -> dict[str, float]:
        output = subprocess.check_output([self.program, *arguments], input=instance.oracle_text())
        return {name: float(value) for name, value in map(str.split, output.decode().splitlines())}


def _out_of_range(instance: Instance) -> Iterator[str]:
    radius = instance.outer_radius
    for key, quantity, value, least, most in (
        ("hole_radius", "hole_radius / outer_radius", instance.hole_radius / radius, 0.02, 0.8),
        ("hole_x", "the narrowest gap over the widest", instance.gap_ratio, 0.05, 1),
        ("epsilon", "epsilon / outer_radius", instance.epsilon / radius, 0.02, 0.25),
        ("final_time", "final_time mobility / epsilon^2", instance.duration, 0.001, 1000),
    ):
        # The slack lets a value on a bound through, however it was rounded.
        if not least * (1 - 1e-9) <= value <= most * (1 + 1e-9):
            yield f"{key}: {quantity} is {value:.3g}; bring it between {least:g} and {most:g}"
