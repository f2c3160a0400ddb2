"""Check a parsed STEP model, and ready it for OpenCascade's transfer."""

from collections import defaultdict
from functools import cache
from typing import Any

from OCP.StepData import StepData_StepModel
from OCP.StepRepr import (
    StepRepr_HArray1OfRepresentationItem,
    StepRepr_MappedItem,
    StepRepr_NextAssemblyUsageOccurrence,
    StepRepr_RepresentationRelationshipWithTransformation,
)
from OCP.StepShape import StepShape_ContextDependentShapeRepresentation
from OCP.StepVisual import StepVisual_StyledItem
from OCP.XSControl import XSControl_WorkSession

from .errors import ExchangeError
from .model import check_graph
from .step_entities import (
    INHERITED,
    blank_style,
    entities_of,
    items_of,
    name_of,
    recompute_graph,
    text,
)

# Below this, a second pass over the model's references costs more than it saves.
_MANY_PLACEMENTS = 300
_MANY_ITEMS = 200


def check_structure(model: StepData_StepModel) -> None:
    """The transfer follows a cycle until the stack overflows, or drops it in silence."""
    components: dict[Any, list[Any]] = defaultdict(list)
    for usage in entities_of(model, StepRepr_NextAssemblyUsageOccurrence):
        parent, child = usage.RelatingProductDefinition(), usage.RelatedProductDefinition()
        if parent is None or child is None:
            raise ExchangeError(
                f"the occurrence {text(usage.Id())!r} refers to a product that is not in "
                "the file; export it again"
            )
        components[parent].append(child)
    check_graph(list(components), lambda parent: components.get(parent, ()), name_of)

    def mapped_into(item: Any) -> list[Any]:
        source = item.MappingSource() and item.MappingSource().MappedRepresentation()
        inner = items_of(source) if source else []
        return [each for each in inner if isinstance(each, StepRepr_MappedItem)]

    mapped_items = entities_of(model, StepRepr_MappedItem)
    check_graph(mapped_items, mapped_into, lambda item: text(item.Name()))


def drop_repeated_styles(model: StepData_StepModel) -> None:
    for styled in entities_of(model, StepVisual_StyledItem):
        if text(styled.Name()) == INHERITED:
            blank_style(styled)


def hide_placements_from_graph(session: XSControl_WorkSession, model: StepData_StepModel) -> None:
    """Spare the transfer a search that is quadratic in the number of instances.

    For each placement, STEPConstruct_Assembly::CheckSRRReversesNAUO lists all that refers to the
    two representations, to find their products. That list holds every other placement of the part
    and in the parent. The transfer reaches placements through their occurrences and never from a
    representation, so the graph of references can do without those edges.
    """
    placements = entities_of(model, StepShape_ContextDependentShapeRepresentation)
    if len(placements) < _MANY_PLACEMENTS:
        return
    relations = dict.fromkeys(placement.RepresentationRelation() for placement in placements)
    ends = [(each, each.Rep1(), each.Rep2()) for each in relations if each is not None]
    _unlist_placements(ends)
    for relation, _, _ in ends:
        relation.SetRep1(None)
        relation.SetRep2(None)
    recompute_graph(session)
    for relation, first, second in ends:
        relation.SetRep1(first)
        relation.SetRep2(second)


def _unlist_placements(ends: list[tuple[Any, Any, Any]]) -> None:
    """Spare the transfer another such search, through the items of a group with many components.

    STEPControl_ActorRead::ComputeTransformation looks for a transformation's two axes among the
    items of its two ends, and swaps them only if neither is in its own. Where the small end has its
    own, the large one need not list the other.
    """
    is_large = cache(lambda representation: representation.NbItems() > _MANY_ITEMS)
    items = cache(lambda representation: set(items_of(representation)))
    spare: dict[Any, set[Any]] = defaultdict(set)
    for relation, first, second in ends:
        if first is None or second is None or is_large(first) == is_large(second):
            continue
        if not isinstance(relation, StepRepr_RepresentationRelationshipWithTransformation):
            continue
        if motion := relation.TransformationOperator().ItemDefinedTransformation():
            pairs = (first, motion.TransformItem1()), (second, motion.TransformItem2())
            (small, own), (large, other) = pairs if is_large(second) else pairs[::-1]
            if own in items(small):
                spare[large].add(other)
    for large, axes in spare.items():
        origin, *others = items_of(large)
        kept = [origin, *(item for item in others if item not in axes)]
        array = StepRepr_HArray1OfRepresentationItem(1, len(kept))
        for index, item in enumerate(kept, start=1):
            array.SetValue(index, item)
        large.SetItems(array)
