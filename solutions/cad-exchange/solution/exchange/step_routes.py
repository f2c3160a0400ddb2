"""Read the colours of single occurrences within shared groups, which STEP spells in two ways.

OpenCascade's transfer knows one of them, and paints the whole part as well. So the styles are taken
out of the model, and the components that they name are followed through the transfer by tokens.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from OCP.StepData import StepData_StepModel
from OCP.StepRepr import (
    StepRepr_NextAssemblyUsageOccurrence,
    StepRepr_SpecifiedHigherUsageOccurrence,
)
from OCP.StepShape import (
    StepShape_ContextDependentShapeRepresentation,
    StepShape_Edge,
    StepShape_Face,
    StepShape_ShapeDefinitionRepresentation,
)
from OCP.StepVisual import (
    StepVisual_ContextDependentOverRidingStyledItem,
    StepVisual_PresentationStyleByContext,
    StepVisual_StyledItem,
)
from OCP.TCollection import TCollection_HAsciiString

from .errors import warn
from .model import MAX_DEPTH, Definition, Rgba
from .part21 import without_strings_and_comments
from .step_entities import blank_style, entities_of, text
from .step_recover import elements, surface_color

_TOKEN = "@component "
_STYLE_CONTEXT = re.compile(rb"CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM\s*\([^;]*\(([^;()]*)\)")
_RELATION = re.compile(rb"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION\s*\(\s*#(\d+)")


class RouteColors:
    def __init__(self, model: StepData_StepModel, content: bytes) -> None:
        self._names: dict[str, str] = {}
        self._tokens: dict[Any, str] = {}
        self._colors: list[tuple[list[str], Rgba]] = []
        for styled, usages in [*_by_higher_usage(model), *_by_style_context(model, content)]:
            if isinstance(styled.Item(), StepShape_Face | StepShape_Edge):
                warn("The colour of a face or an edge in a single occurrence is not imported")
            elif usages and (color := surface_color(styled)):
                self._colors.append(([self._token(usage) for usage in usages], color))
            blank_style(styled)

    def restore(self, definitions: Iterable[Definition]) -> None:
        """Give the components their names again, and the groups these colours."""
        if not self._colors:
            return
        places: dict[str, tuple[Definition, int]] = {}
        for group in definitions:
            for index, child in enumerate(group.children):
                if child.name in self._names:
                    places[child.name], child.name = (group, index), self._names[child.name]
        chosen: dict[tuple[str, ...], Rgba] = {}
        for tokens, color in self._colors:
            if chosen.setdefault(tuple(tokens), color) != color:
                warn("The solids of a single occurrence differ in colour; all of them get the last")
            if all(token in places for token in tokens):
                group, route = places[tokens[0]][0], tuple(places[token][1] for token in tokens)
                if len(route) > 1:
                    group.route_colors[route] = color
                else:
                    child = group.children[route[0]]
                    child.style = replace(child.style, color=color)

    def _token(self, usage: Any) -> str:
        if usage not in self._tokens:
            token = self._tokens[usage] = f"{_TOKEN}{len(self._tokens)}"
            names = [each for each in (usage.Description(), usage.Name()) if each]
            name = next((each for each in names if each.UsefullLength()), usage.Id())
            self._names[token] = text(name)
            usage.SetDescription(TCollection_HAsciiString(token))
        return self._tokens[usage]


def _by_higher_usage(model: StepData_StepModel) -> Iterator[tuple[Any, list[Any]]]:
    """Each level extends the one before it by a component. The standard styles the last level, and
    OpenCascade the first."""
    levels = entities_of(model, StepRepr_SpecifiedHigherUsageOccurrence)
    if not levels:
        return
    extensions = defaultdict(list)
    for level in levels:
        extensions[level.UpperUsage()].append(level)
    described = {
        link.UsedRepresentation(): _subject(link.Definition().PropertyDefinition())
        for link in entities_of(model, StepShape_ShapeDefinitionRepresentation)
    }
    styles = [
        (styled, level)
        for styled in entities_of(model, StepVisual_StyledItem)
        for assignment in elements(styled.Styles())
        if isinstance(assignment, StepVisual_PresentationStyleByContext)
        and isinstance(
            level := described.get(assignment.StyleContext().Representation()),
            StepRepr_SpecifiedHigherUsageOccurrence,
        )
    ]
    styled_levels = {level for _, level in styles}
    for styled, level in styles:
        chain = [level]
        while len(extensions[chain[-1]]) == 1 and len(chain) <= MAX_DEPTH:
            chain += extensions[chain[-1]]
        last = level if styled_levels.intersection(chain[1:]) else chain[-1]
        yield styled, _usages_down_to(last)


def _usages_down_to(level: Any) -> list[Any]:
    usages: list[Any] = []
    while isinstance(level, StepRepr_SpecifiedHigherUsageOccurrence) and len(usages) <= MAX_DEPTH:
        usages.insert(0, level.NextUsage())
        level = level.UpperUsage()
    return _if_connected([level, *usages])


def _by_style_context(model: StepData_StepModel, content: bytes) -> Iterator[tuple[Any, list[Any]]]:
    """The form that the CAx-IF recommends: a style lists the placements on the way."""
    styles = entities_of(model, StepVisual_ContextDependentOverRidingStyledItem)
    if not styles:
        return
    # OpenCascade's parser drops the members of these lists. Its entities are in the text's order.
    code = without_strings_and_comments(content)
    contexts, relations = _STYLE_CONTEXT.findall(code), _RELATION.findall(code)
    placements = entities_of(model, StepShape_ContextDependentShapeRepresentation)
    if (len(contexts), len(relations)) != (len(styles), len(placements)):
        warn("The colours of single occurrences are in an unknown form, and are not imported")
        return
    usage_of = {
        int(number): _subject(placement.RepresentedProductRelation())
        for number, placement in zip(relations, placements, strict=True)
    }
    for styled, context in zip(styles, contexts, strict=True):
        usages = [usage_of.get(int(number)) for number in re.findall(rb"#(\d+)", context)]
        if route := _if_connected(usages) or _if_connected(usages[::-1]):
            yield styled, route


def _subject(shape: Any) -> Any:
    return shape and shape.Definition().ProductDefinitionRelationship()


def _if_connected(usages: list[Any]) -> list[Any]:
    if not all(isinstance(usage, StepRepr_NextAssemblyUsageOccurrence) for usage in usages):
        return []
    steps = pairwise(usages)
    joined = (a.RelatedProductDefinition() is b.RelatingProductDefinition() for a, b in steps)
    return usages if all(joined) else []
