"""Products and their occurrences as STEP entities, after the CAx-IF's recommended practices."""

import math
import re
from dataclasses import dataclass

from OCP.TopLoc import TopLoc_Location

from .errors import ExchangeError
from .model import PLAIN, Definition, Instance, Rgba, Style
from .occt import matrix_of
from .part21 import Records, real, references, string
from .step_entities import INHERITED
from .step_frame import add_context
from .step_geometry import Body, Item
from .step_inheritance import Repeats
from .step_styles import StyleWriter

_VISIBLE_ASCII = re.compile("[!-~]")


@dataclass(frozen=True)
class _Product:
    definition: int
    body: Body


def styles_its_representation(definition: Definition, body: Body | None) -> bool:
    """Whether no one item stands for the whole. Only AP242 lets a representation have a style."""
    style = definition.style
    is_styled = bool(style.color or style.curve_color or style.hidden)
    return is_styled and (body is None or len(body.items) > 1)


class ProductWriter:
    def __init__(
        self, records: Records, application: int, repeats: Repeats, unit: str, scale: float
    ) -> None:
        self._records, self._repeats, self._unit, self._scale = records, repeats, unit, scale
        self._styles = StyleWriter(records)
        self._discipline = records.add(f"PRODUCT_CONTEXT('',#{application},'mechanical')")
        self._stage = records.add(
            f"PRODUCT_DEFINITION_CONTEXT('part definition',#{application},'design')"
        )
        self._products: dict[Definition, _Product] = {}
        self._occurrences = 0
        self._usages: dict[Instance, int] = {}

    def add(self, definition: Definition, body: Body | None) -> None:
        """Call it for a group after all that the group uses."""
        placements = [self._placement(child.location, child.name) for child in definition.children]
        styles_representation = styles_its_representation(definition, body)
        body = body or self._frame(placements)
        product = self._products[definition] = self._product(definition, body)
        self._style_definition(definition, body, styles_representation)
        for child, placement in zip(definition.children, placements, strict=True):
            self._occurrence(product, child, placement)
        for route, color in definition.route_colors.items():
            self._route(product, definition.instances_on(route), placements[route[0]], color)

    def finish(self) -> None:
        self._styles.finish()

    def _frame(self, placements: list[int]) -> Body:
        origin = self._placement(TopLoc_Location(), "")
        context = add_context(self._records, self._unit)
        entity = f"SHAPE_REPRESENTATION('',{references([origin, *placements])},#{context})"
        return Body(self._records.add(entity), origin, context, [], {})

    def _placement(self, location: TopLoc_Location, name: str) -> int:
        matrix = matrix_of(location)
        if not math.isfinite(sum(matrix)):
            raise ExchangeError(f"the location of {name!r} is not finite")
        position = ",".join([real(value * self._scale) for value in matrix[3::4]])
        point = self._records.add(f"CARTESIAN_POINT('',({position}))")
        z_axis = self._records.shared(f"DIRECTION('',({','.join(map(real, matrix[2::4]))}))")
        x_axis = self._records.shared(f"DIRECTION('',({','.join(map(real, matrix[0::4]))}))")
        return self._records.add(f"AXIS2_PLACEMENT_3D('',#{point},#{z_axis},#{x_axis})")

    def _product(self, definition: Definition, body: Body) -> _Product:
        add, name = self._records.add, string(definition.name)
        tag = string(definition.role.value)
        product = add(f"PRODUCT({name},{name},{tag},(#{self._discipline}))")
        add(f"PRODUCT_RELATED_PRODUCT_CATEGORY('part',$,(#{product}))")
        formation = add(f"PRODUCT_DEFINITION_FORMATION('','',#{product})")
        number = add(f"PRODUCT_DEFINITION('design','',#{formation},#{self._stage})")
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',#{number})")
        add(f"SHAPE_DEFINITION_REPRESENTATION(#{shape},#{body.representation})")
        return _Product(number, body)

    def _style_definition(self, definition: Definition, body: Body, on_whole: bool) -> None:
        paint, style = self._styles.paint, definition.style
        whole = [Item(body.representation, not body.items or any(i.has_faces for i in body.items))]
        for item in whole if on_whole else body.items:
            paint(item, style, body.context)
        repeated = self._repeats.on_parts.get(definition) if on_whole or not style.color else None
        for item in body.items:
            if repeated and not body.styles.get(item, PLAIN).color:
                paint(item, Style(repeated), body.context, INHERITED)
        for item, item_style in body.styles.items():
            paint(item, item_style, body.context)
            self._styles.put_on_layers(item, item_style)

    def _occurrence(self, parent: _Product, instance: Instance, placement: int) -> None:
        add, child = self._records.add, self._products[instance.definition]
        self._occurrences += 1
        name = string(instance.name)
        # OpenCascade takes the id for a name in which it finds no visible ASCII.
        identifier = f"'{self._occurrences}'" if _VISIBLE_ASCII.search(instance.name) else name
        usage = self._usages[instance] = add(
            f"NEXT_ASSEMBLY_USAGE_OCCURRENCE({identifier},{name},'',"
            f"#{parent.definition},#{child.definition},$)"
        )
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',#{usage})")
        motion = add(f"ITEM_DEFINED_TRANSFORMATION('','',#{child.body.origin},#{placement})")
        ends = f"#{child.body.representation},#{parent.body.representation}"
        relation = add(
            f"(REPRESENTATION_RELATIONSHIP('','',{ends})\n"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#{motion})"
            "SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#{relation},#{shape})")
        repeated = self._repeats.on_instances.get(instance)
        if repeated or instance.style != PLAIN:
            context = parent.body.context
            styled = add(f"SHAPE_REPRESENTATION('',(#{placement}),#{context})")
            add(f"SHAPE_DEFINITION_REPRESENTATION(#{shape},#{styled})")
            # On the placement, so that a reader that ignores contexts does not paint the part.
            item = Item(placement, has_faces=True)
            self._styles.paint(item, instance.style, context, instance=styled)
            self._styles.paint(item, Style(repeated), context, INHERITED, styled)

    def _route(self, top: _Product, instances: list[Instance], placement: int, color: Rgba) -> None:
        """Each level extends the one before by a component. OpenCascade styles the first."""
        add, levels = self._records.add, [self._usages[instances[0]]]
        for instance in instances[1:]:
            ends = f"#{top.definition},#{self._products[instance.definition].definition}"
            usages = f"#{levels[-1]},#{self._usages[instance]}"
            levels.append(add(f"SPECIFIED_HIGHER_USAGE_OCCURRENCE('','','',{ends},$,{usages})"))
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',#{levels[1]})")
        styled = add(f"SHAPE_REPRESENTATION('',(#{placement}),#{top.body.context})")
        add(f"SHAPE_DEFINITION_REPRESENTATION(#{shape},#{styled})")
        item = Item(placement, has_faces=True)
        self._styles.paint(item, Style(color), top.body.context, instance=styled)
