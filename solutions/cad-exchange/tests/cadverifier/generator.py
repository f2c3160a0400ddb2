"""Draw an assembly that has given features."""

import random
from dataclasses import dataclass

from cadharness.large import random_matrix
from cadharness.recipe import IDENTITY, Definition, Geometry, Mark, Recipe, Route, Use

_WORDS = ("bolt", "nut", "plate", "shaft", "gear", "cover", "frame", "pin", "clip", "motor")


@dataclass(frozen=True)
class Features:
    """A number between 0 and 1 is the chance of each occasion."""

    levels: int = 2
    parts: int = 2
    most_uses: int = 3
    kinds: tuple[str, ...] = ("box", "cylinder")
    roots: int = 1
    names: tuple[str, ...] = ()
    part_colors: float = 0.0
    group_colors: float = 0.0
    instance_colors: float = 0.0
    route_colors: float = 0.0
    pure_colors: bool = False
    edge_colors: bool = False
    face_colors: bool = False
    labelled_subshapes: bool = False
    own_shapes: float = 0.0
    empty_nodes: int = 0
    placed_root: bool = False
    distorted: bool = False
    reach_mm: float = 100.0
    units: tuple[str, ...] = ("MM",)


class Generator:
    def __init__(self, draw: random.Random, features: Features) -> None:
        self._draw, self._features = draw, features
        self._definitions: list[Definition] = []
        self._last_color = [0.5, 0.5, 0.5, 1.0]

    def recipe(self) -> Recipe:
        draw, features = self._draw, self._features
        below = [self.part() for _ in range(features.parts)]
        below += [
            self._define(None, [], features.group_colors) for _ in range(features.empty_nodes)
        ]
        top = list(below)
        for level in range(features.levels, 0, -1):
            count = features.roots if level == 1 else draw.randint(1, 2)
            top = [self._group(top[index::count], below) for index in range(count)]
            below += top
        if features.roots > 1:
            top.insert(draw.randint(0, len(top)), self.part())
        roots = [self._root(index) for index in top[: features.roots + (features.roots > 1)]]
        return self.finish(roots)

    def finish(self, roots: list[Use]) -> Recipe:
        unit = self._draw.choice(self._features.units)
        return {"definitions": self._definitions, "roots": roots, "unit": unit}

    def part(self) -> int:
        return self._define(self._geometry(), [], self._features.part_colors)

    def group(self, uses: list[Use]) -> int:
        has_shape = self._draw.random() < self._features.own_shapes
        geometry = self._geometry() if has_shape else None
        return self._define(geometry, uses, self._features.group_colors)

    def use(self, definition: int) -> Use:
        color = self._color(self._features.instance_colors)
        matrix = IDENTITY if self._draw.random() < 0.15 else self._matrix(1.0)
        return {"definition": definition, "name": self._name(), "matrix": matrix, "color": color}

    def bare_root(self, definition: int) -> Use:
        name = self._definitions[definition]["name"]
        return {"definition": definition, "name": name, "matrix": IDENTITY, "color": None}

    def _group(self, required: list[int], available: list[int]) -> int:
        draw = self._draw
        chosen = required + draw.choices(available, k=draw.randint(1, self._features.most_uses))
        draw.shuffle(chosen)
        uses = [self.use(definition) for definition in chosen]
        if self._features.distorted:
            scale = draw.choice([-1.0, draw.uniform(0.3, 0.9), -draw.uniform(1.1, 3)])
            draw.choice(uses)["matrix"] = self._matrix(scale)
        return self.group(uses)

    def _root(self, definition: int) -> Use:
        root = self.bare_root(definition)
        if self._features.placed_root:
            root["matrix"] = self._matrix(1.0)
            root["name"] = self._draw.choice([root["name"], self._name()])
        return root

    def _define(self, geometry: Geometry | None, uses: list[Use], color_chance: float) -> int:
        self._definitions.append(
            {
                "name": self._name(),
                "color": self._color(color_chance),
                "geometry": geometry,
                "marks": self._marks(geometry) if geometry else [],
                "uses": uses,
                "routes": self._routes(uses),
            }
        )
        return len(self._definitions) - 1

    def _routes(self, uses: list[Use]) -> list[Route]:
        """Through up to three of the groups that it uses, to some depth below each."""
        draw, colors = self._draw, {}
        groups = [i for i, use in enumerate(uses) if self._definitions[use["definition"]]["uses"]]
        for first in draw.choices(groups, k=3) if groups and self._features.route_colors else ():
            path, below = [first], self._definitions[uses[first]["definition"]]["uses"]
            while below and (len(path) == 1 or draw.random() < 0.7):
                path.append(draw.randrange(len(below)))
                below = self._definitions[below[path[-1]]["definition"]]["uses"]
            colors[tuple(path)] = self._color(self._features.route_colors)
        return [{"path": list(path), "color": color} for path, color in colors.items() if color]

    def _geometry(self) -> Geometry:
        size = [self._draw.uniform(2, 20) for _ in range(3)]
        return {"kind": self._draw.choice(self._features.kinds), "size": size}

    def _marks(self, geometry: Geometry) -> list[Mark]:
        draw, features = self._draw, self._features
        kinds = ["face", "face"] if features.face_colors or features.labelled_subshapes else []
        if kinds and geometry["kind"] == "two-solids":
            kinds.append("solid")
        if features.labelled_subshapes:
            kinds += ["edge", "vertex"]
        elif features.edge_colors:
            kinds += ["edge", "edge"]
        marks: list[Mark] = []
        for index, kind in enumerate(kinds, start=draw.randrange(12)):
            color = self._color(float(features.face_colors and kind in ("face", "solid")))
            if kind == "edge" and features.edge_colors:
                color = [draw.random(), draw.random(), draw.random(), 1.0]
            name, layers = None, []
            if features.labelled_subshapes:
                name = self._name().strip() or None
                layers = [self._name().strip() or "0" for _ in range(draw.randint(0, 2))]
            marks.append(
                {"kind": kind, "index": index, "name": name, "color": color, "layers": layers}
            )
        if features.labelled_subshapes and geometry["kind"] == "box" and draw.random() < 0.5:
            layers = [self._name().strip() or "0"]
            marks.append(
                {"kind": "solid", "index": 0, "name": None, "color": None, "layers": layers}
            )
        return marks

    def _name(self) -> str:
        draw = self._draw
        if self._features.names and draw.random() < 0.85:
            return draw.choice(self._features.names)
        return f"{draw.choice(_WORDS)}{draw.randrange(100_000)}"

    def _color(self, chance: float) -> list[float] | None:
        draw = self._draw
        if draw.random() >= chance:
            return None
        if draw.random() < 0.25:  # Close enough for OpenCascade to take it for the last one.
            rgb = [min(1.0, value + draw.uniform(0.001, 0.004)) for value in self._last_color[:3]]
            self._last_color = [*rgb, self._last_color[3]]
        elif self._features.pure_colors and draw.random() < 0.4:  # STEP has names for these.
            self._last_color = [*(float(draw.randrange(2)) for _ in range(3)), 1.0]
        else:
            alpha = draw.choice([1.0, draw.uniform(0.05, 0.95)])
            self._last_color = [draw.random(), draw.random(), draw.random(), alpha]
        return self._last_color

    def _matrix(self, scale: float) -> list[float]:
        return random_matrix(self._draw, scale, self._features.reach_mm)
