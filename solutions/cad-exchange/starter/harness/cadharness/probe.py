"""The worker that calls CadQuery. This is all of the API that grading uses."""

import gc
import os
import resource
import warnings
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from cadharness import legacy, shapes
from cadharness.recipe import Definition, Recipe, Use
from cadharness.serve import serve
from cadharness.survey import Note, survey
from cadharness.testing import run_tests
from cadharness.tree import Report


class Probe:
    def __init__(self) -> None:
        import cadquery

        self.cq: Any = cadquery
        self.assembly: Any = None

    def operations(self) -> dict[str, Callable[..., Any]]:
        names = (
            "build",
            "export",
            "load",
            "edit",
            "count_unlisted",
            "forget",
            "look",
            "refusal",
            "failed_export",
        )
        return {name: getattr(self, name) for name in names} | {
            "run_tests": run_tests,
            "legacy": partial(legacy.observe, self.cq),
            "cpu_s": lambda: sum(os.times()[:4]),
        }

    def build(self, recipe: Recipe) -> None:
        built: list[Any] = []
        for definition in recipe["definitions"]:
            built.append(self._define(definition, built))
        (root,) = recipe["roots"]
        self.assembly = built[root["definition"]]
        self.assembly.loc = self._location(root)
        self.assembly.color = self.color(root["color"]) or self.assembly.color
        self.rename(self.assembly, root["name"])

    def export(self, path: str, unit: str = "MM") -> bool:
        """Whether it warned."""
        options = {} if unit == "MM" else {"outputUnit": unit}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assembly.export(path, **options)
        return any(issubclass(warning.category, UserWarning) for warning in caught)

    def load(self, path: str, by_import_step: bool = False) -> None:
        self.assembly = None
        read = self.cq.Assembly.importStep if by_import_step else self.cq.Assembly.load
        self.assembly = read(path)

    def edit(self, kind: str, path: list[int], value: Any) -> None:
        """Change the node to which these indices of children lead."""
        node = _descend(self.assembly, path)
        if kind == "color":
            node.color = self.color(value)
        elif kind == "loc":
            node.loc = self.cq.Location(shapes.location_of(value))
        elif kind == "remove":
            del node.children[value]
        elif kind == "copy":
            node.add(_descend(self.assembly, value["path"]), name=value["name"])
        else:
            setattr(node, kind, value)

    def count_unlisted(self) -> int:
        """The nodes that `objects` lacks, in the assembly and in another to which it is added."""
        outer = self.cq.Assembly(name="outer").add(self.assembly, name="inner")
        return sum(
            len(set(map(id, _nodes(root))) - set(map(id, root.objects.values())))
            for root in (self.assembly, outer)
        )

    def forget(self) -> None:
        self.assembly = None
        gc.collect()

    def look(self) -> dict[str, Any]:
        report = Report()
        parts: dict[object, int] = {}
        identities: dict[object, int] = {}

        def visit(node: Any, depth: int) -> None:
            part, identity = None, -1
            if members := tuple(node.shapes):
                identity = identities.setdefault(members, len(identities))
                notes = self.notes(node)
                key = (
                    identity,
                    tuple(
                        (self.cq.Shape.cast(n.shape), n.name, str(n.color), *n.layers)
                        for n in notes
                    ),
                )
                if key not in parts:
                    whole = shapes.compound(*(member.wrapped for member in members))
                    parts[key] = report.add_part(survey(whole, notes))
                part = parts[key]
            part_name = getattr(node, "partName", None)
            names = node.name, node.name if part_name is None else part_name
            matrix = shapes.matrix_of(node.loc.wrapped)
            report.add_node(depth, names, matrix, rgba(node.color), part, identity)
            for child in node.children:
                if child.parent is not node:
                    raise ValueError(f"the parent of {child.name!r} is not the node that holds it")
                visit(child, depth + 1)

        visit(self.assembly, 0)
        return report.json()

    def refusal(self, path: str) -> str | None:
        """The message with which loading is refused."""
        try:
            self.load(path)
        except (ValueError, OSError) as error:
            return str(error)
        return None

    def failed_export(self, path: str, limit_bytes: int) -> bool:
        """Whether exporting raises an error, on a disk that is as good as full."""
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limits[1]))
        try:
            self.assembly.export(path)
        except (ValueError, OSError):
            return True
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        return False

    def notes(self, node: Any) -> list[Note]:
        return [
            Note(shape.wrapped, note.name, rgba(note.color), list(note.layers))
            for shape, note in node.subshapes.items()
        ]

    def color(self, values: list[float] | None) -> Any:
        return self.cq.Color(*values) if values else None

    def rename(self, node: Any, name: str) -> None:
        node.name = name

    def _define(self, definition: Definition, built: list[Any]) -> Any:
        shape = definition["geometry"] and shapes.build(definition["geometry"])
        body = self.cq.Shape.cast(shape) if shape else None
        node = self.cq.Assembly(body, name="definition", color=self.color(definition["color"]))
        node.partName = definition["name"]
        for mark in definition["marks"]:
            subshape = self.cq.Shape.cast(shapes.marked(shape, mark))
            node.addSubshape(subshape, name=mark["name"], color=self.color(mark["color"]))
            for layer in mark["layers"]:
                node.addSubshape(subshape, layer=layer)
        # `add` demands names that differ and are not empty, so the real ones are set afterwards.
        for index, use in enumerate(definition["uses"]):
            options = {"loc": self._location(use), "color": self.color(use["color"])}
            node.add(built[use["definition"]], name=f"use{index}", **options)
        for child, use in zip(node.children, definition["uses"], strict=True):
            self.rename(child, use["name"])
        for route in definition.get("routes", []):
            _descend(node, route["path"]).color = self.color(route["color"])
        return node

    def _location(self, use: Use) -> Any:
        return self.cq.Location(shapes.location_of(use["matrix"]))


def _nodes(node: Any) -> list[Any]:
    return [node, *(below for child in node.children for below in _nodes(child))]


def _descend(node: Any, path: list[int]) -> Any:
    return reduce(lambda parent, index: parent.children[index], path, node)


def rgba(color: Any) -> list[float] | None:
    if color is None:
        return None
    rgb = color.wrapped.GetRGB()
    return [rgb.Red(), rgb.Green(), rgb.Blue(), color.wrapped.Alpha()]


if __name__ == "__main__":
    serve(lambda: Probe().operations())
