"""The probe for CadQuery 2.8.0, whose colours are sRGB and whose annotations are private."""

from typing import Any

from OCP.Quantity import Quantity_ColorRGBA

from cadharness.probe import Probe, rgba
from cadharness.serve import serve
from cadharness.survey import Note


class PeerProbe(Probe):
    def color(self, values: list[float] | None) -> Any:
        if not values:
            return None
        color = self.cq.Color()
        color.wrapped = Quantity_ColorRGBA(*values)
        return color

    def notes(self, node: Any) -> list[Note]:
        return [
            *(Note(shape.wrapped, name=name) for shape, name in node._subshape_names.items()),
            *(Note(shape.wrapped, color=rgba(c)) for shape, c in node._subshape_colors.items()),
            *(Note(shape.wrapped, layers=[name]) for shape, name in node._subshape_layers.items()),
        ]


if __name__ == "__main__":
    serve(lambda: PeerProbe().operations())
