"""Colours, visibility and layers as STEP entities."""

from collections import defaultdict
from functools import cache

from OCP.Quantity import Quantity_Color

from .model import Rgba, Style
from .part21 import Records, real, references, string
from .step_geometry import Item


class StyleWriter:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._styled: dict[int, list[int]] = defaultdict(list)
        self._layers: dict[str, list[int]] = defaultdict(list)
        self._hidden: list[int] = []
        self._appearance = cache(self._add_appearance)

    def paint(
        self, item: Item, style: Style, context: int, name: str = "color", instance: int = 0
    ) -> None:
        """Style `item`: everywhere, or only in the representation numbered `instance`."""
        if not (style.color or style.curve_color or style.hidden):
            return
        appearance = self._appearance(style.color, style.curve_color, item.has_faces)
        if instance:
            assignment = f"PRESENTATION_STYLE_BY_CONTEXT(({appearance}),#{instance})"
        else:
            assignment = f"PRESENTATION_STYLE_ASSIGNMENT(({appearance}))"
        number = self._records.add(
            f"STYLED_ITEM('{name}',(#{self._records.add(assignment)}),#{item.number})"
        )
        self._styled[context].append(number)
        if style.hidden:
            self._hidden.append(number)

    def put_on_layers(self, item: Item, style: Style) -> None:
        for layer in style.layers:
            self._layers[layer].append(item.number)

    def finish(self) -> None:
        add = self._records.add
        for context, styled in self._styled.items():
            kind = "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION"
            add(f"{kind}('',{references(styled)},#{context})")
        for layer, items in self._layers.items():
            add(f"PRESENTATION_LAYER_ASSIGNMENT({string(layer)},'visible',{references(items)})")
        if self._hidden:
            add(f"INVISIBILITY({references(self._hidden)})")

    def _add_appearance(self, color: Rgba | None, curve_color: Rgba | None, has_faces: bool) -> str:
        styles = []
        # Only a surface style can be transparent.
        if color and (has_faces or curve_color or color[3] < 1):
            styles.append(f"#{self._surface_style(color)}")
        if line_color := curve_color or (None if has_faces else color):
            font = self._records.shared("DRAUGHTING_PRE_DEFINED_CURVE_FONT('continuous')")
            curve = f"CURVE_STYLE('',#{font},POSITIVE_LENGTH_MEASURE(0.1),#{self._rgb(line_color)})"
            styles.append(f"#{self._records.shared(curve)}")
        return ",".join(styles) or "NULL_STYLE(.NULL.)"

    def _surface_style(self, color: Rgba) -> int:
        shared, rgb = self._records.shared, self._rgb(color)
        fill = shared(f"FILL_AREA_STYLE_COLOUR('',#{rgb})")
        area = shared(f"FILL_AREA_STYLE('',(#{fill}))")
        elements = [shared(f"SURFACE_STYLE_FILL_AREA(#{area})")]
        if color[3] < 1:
            clear = shared(f"SURFACE_STYLE_TRANSPARENT({real(1 - color[3])})")
            kind = "SURFACE_STYLE_RENDERING_WITH_PROPERTIES"
            elements.append(shared(f"{kind}(.NORMAL_SHADING.,#{rgb},(#{clear}))"))
        side = shared(f"SURFACE_SIDE_STYLE('',{references(elements)})")
        return shared(f"SURFACE_STYLE_USAGE(.BOTH.,#{side})")

    def _rgb(self, color: Rgba) -> int:
        srgb = [Quantity_Color.Convert_LinearRGB_To_sRGB_s(value) for value in color[:3]]
        components = ",".join(real(round(value, 12)) for value in srgb)
        return self._records.shared(f"COLOUR_RGB('',{components})")
