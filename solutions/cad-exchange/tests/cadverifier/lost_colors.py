"""Put into a STEP file the colours of instances that OpenCascade's writer leaves out.

The writer hangs an instance's colour on a solid below it. For an instance of a group it finds one
only among the group's own parts, and among parts that it first met below that group. If it finds
none, it still writes the representation that stands for the instance, but gives it no style.
The styles added here have the form of the writer's own. So have those of single occurrences, of
which it drops the transparency, unless they are in the form that the CAx-IF recommends.
"""

import re
from collections.abc import Mapping, Sequence

from OCP.Quantity import Quantity_Color

_ENTITY = re.compile(r"^#(\d+) = (\w+)\(([^;]*)\);", re.MULTILINE)
_OCCURRENCE = "NEXT_ASSEMBLY_USAGE_OCCURRENCE"
_PRESENTATION = "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION"


def with_lost_colors(
    text: str,
    colors: Mapping[str, Sequence[float]],
    routes: Sequence[tuple[Sequence[str], Sequence[float]]] = (),
    by_style_context: bool = False,
) -> str:
    """`colors` are by the instance's name, which must be its alone. No name may hold # or ;."""
    step = _Step(text)
    for name, color in colors.items():
        occurrence = step.occurrence_named(name)
        for instance in step.representations_of(occurrence):
            if not step.referring("PRESENTATION_STYLE_BY_CONTEXT", instance):
                _paint(step, instance, _solid_below(step, occurrence), color)
    for names, color in routes:
        occurrences = [step.occurrence_named(name) for name in names]
        (_paint_in_context if by_style_context else _paint_higher_usage)(step, occurrences, color)
    return step.text


class _Step:
    """The writer's entities by their numbers. Those that are added go into `text` alone."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._entities = {int(each[1]): (each[2], each[3]) for each in _ENTITY.finditer(text)}
        self._last_number = max(map(int, re.findall(r"#(\d+)", text)))

    def references(self, number: int) -> list[int]:
        return [int(each) for each in re.findall(r"#(\d+)", self._entities[number][1])]

    def referring(self, kind: str, target: int) -> list[int]:
        return [number for number in self._of_kind(kind) if target in self.references(number)]

    def occurrence_named(self, name: str) -> int:
        (number,) = (n for n in self._of_kind(_OCCURRENCE) if f"'{name}'" in self._entities[n][1])
        return number

    def representations_of(self, product_or_occurrence: int) -> list[int]:
        return [
            self.references(link)[1]
            for shape in self.referring("PRODUCT_DEFINITION_SHAPE", product_or_occurrence)
            for link in self.referring("SHAPE_DEFINITION_REPRESENTATION", shape)
        ]

    def add(self, entity: str) -> int:
        self._last_number += 1
        head, end, tail = self.text.rpartition("ENDSEC;")
        self.text = f"{head}#{self._last_number} = {entity};\n{end}{tail}"
        return self._last_number

    def add_item(self, representation: int, item: int) -> None:
        def with_item(found: re.Match[str]) -> str:
            return f"{found[1]}#{item}{',' if found[2] == '#' else ''}{found[2]}"

        start_of_items = rf"(\n#{representation} = \w+\([^(]*\(\s*)([#)])"
        self.text = re.sub(start_of_items, with_item, self.text)

    def _of_kind(self, kind: str) -> list[int]:
        return [number for number, (other, _) in self._entities.items() if other == kind]


def _solid_below(step: _Step, occurrence: int) -> int:
    product = step.references(occurrence)[1]
    for each in step.referring(_OCCURRENCE, product):
        if step.references(each)[0] == product:
            return _solid_below(step, each)
    *_, solid, _context = step.references(step.representations_of(product)[0])
    return solid


def _surface_style(step: _Step, color: Sequence[float]) -> int:
    add = step.add
    srgb = ",".join(f"{Quantity_Color.Convert_LinearRGB_To_sRGB_s(c):.12f}" for c in color[:3])
    rgb = add(f"COLOUR_RGB('',{srgb})")
    fill = add(f"FILL_AREA_STYLE_COLOUR('',#{rgb})")
    area = add(f"FILL_AREA_STYLE('',(#{fill}))")
    elements = [add(f"SURFACE_STYLE_FILL_AREA(#{area})")]
    if color[3] < 1:
        clear = add(f"SURFACE_STYLE_TRANSPARENT({1 - color[3]:.12f})")
        kind = "SURFACE_STYLE_RENDERING_WITH_PROPERTIES"
        elements.append(add(f"{kind}(.NORMAL_SHADING.,#{rgb},(#{clear}))"))
    side = add(f"SURFACE_SIDE_STYLE('',({','.join(f'#{each}' for each in elements)}))")
    return add(f"SURFACE_STYLE_USAGE(.BOTH.,#{side})")


def _paint(step: _Step, instance: int, solid: int, color: Sequence[float]) -> None:
    style = step.add(f"PRESENTATION_STYLE_BY_CONTEXT((#{_surface_style(step, color)}),#{instance})")
    # Readers find styles through the group's presentation, which the writer has left empty.
    presentation = step.referring(_PRESENTATION, step.references(instance)[-1])[0]
    step.add_item(presentation, step.add(f"STYLED_ITEM('color',(#{style}),#{solid})"))


def _paint_higher_usage(step: _Step, occurrences: list[int], color: Sequence[float]) -> None:
    add, levels = step.add, occurrences[:1]
    top = step.references(occurrences[0])[0]
    for occurrence in occurrences[1:]:
        ends = f"#{top},#{step.references(occurrence)[1]},$,#{levels[-1]},#{occurrence}"
        levels.append(add(f"SPECIFIED_HIGHER_USAGE_OCCURRENCE('','','',{ends})"))
    *_, origin, context = step.references(step.representations_of(top)[0])
    shape = add(f"PRODUCT_DEFINITION_SHAPE('SHUO','',#{levels[1]})")
    instance = add(f"SHAPE_REPRESENTATION('',(#{origin}),#{context})")
    add(f"SHAPE_DEFINITION_REPRESENTATION(#{shape},#{instance})")
    style = add(f"PRESENTATION_STYLE_BY_CONTEXT((#{_surface_style(step, color)}),#{instance})")
    styled = add(f"STYLED_ITEM('color',(#{style}),#{_solid_below(step, occurrences[-1])})")
    add(f"{_PRESENTATION}('',(#{styled}),#{context})")


def _paint_in_context(step: _Step, occurrences: list[int], color: Sequence[float]) -> None:
    add, solid = step.add, _solid_below(step, occurrences[-1])
    relations = [
        f"#{step.references(placement)[0]}"
        for occurrence in occurrences
        for shape in step.referring("PRODUCT_DEFINITION_SHAPE", occurrence)
        for placement in step.referring("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION", shape)
    ]
    blank = add("PRESENTATION_STYLE_ASSIGNMENT((NULL_STYLE(.NULL.)))")
    overridden = add(f"STYLED_ITEM('',(#{blank}),#{solid})")
    style = add(f"PRESENTATION_STYLE_ASSIGNMENT((#{_surface_style(step, color)}))")
    fields = f"(#{style}),#{solid},#{overridden},({','.join(relations)})"
    styled = add(f"CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM('color',{fields})")
    context = step.references(step.representations_of(step.references(occurrences[0])[0])[0])[-1]
    add(f"{_PRESENTATION}('',(#{styled}),#{context})")
