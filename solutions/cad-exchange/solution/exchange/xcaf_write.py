"""Write definitions and instances to an XCAF document."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

from OCP.BRep import BRep_Builder
from OCP.Quantity import Quantity_Color, Quantity_ColorRGBA
from OCP.TCollection import TCollection_AsciiString, TCollection_ExtendedString
from OCP.TDataStd import (
    TDataStd_Comment,
    TDataStd_Name,
    TDataStd_RealArray,
    TDataStd_TreeNode,
    TDataStd_UAttribute,
)
from OCP.TDF import TDF_Label, TDF_TagSource
from OCP.TDocStd import TDocStd_Document
from OCP.TNaming import TNaming_Builder
from OCP.TopoDS import TopoDS_Compound, TopoDS_Shape
from OCP.XCAFDoc import (
    XCAFDoc,
    XCAFDoc_Color,
    XCAFDoc_ColorType,
    XCAFDoc_DocumentTool,
    XCAFDoc_GraphNode,
    XCAFDoc_Location,
    XCAFDoc_ShapeMapTool,
    XCAFDoc_VisMaterial,
    XCAFDoc_VisMaterialPBR,
)

from .model import (
    PLAIN,
    Definition,
    Instance,
    Mark,
    Rgba,
    Role,
    Style,
    definitions_under,
    roots_needing_an_instance,
)
from .occt import extended, has_faces

_REFERENCE = XCAFDoc.ShapeRefGUID_s()


class DocumentWriter:
    """Sets the attributes itself: the shape tool searches the document at each step, and
    refuses mirrored and scaled locations."""

    def __init__(
        self,
        document: TDocStd_Document,
        snaps_colors: bool,
        encode: Callable[[str], TCollection_ExtendedString],
    ) -> None:
        main = document.Main()
        XCAFDoc_DocumentTool.ShapeTool_s(main)
        self._shapes = XCAFDoc_DocumentTool.ShapesLabel_s(main)
        self._colors = XCAFDoc_DocumentTool.ColorTool_s(main)
        self._layers = XCAFDoc_DocumentTool.LayerTool_s(main)
        self._materials = XCAFDoc_DocumentTool.VisMaterialTool_s(main)
        self._snaps_colors = snaps_colors
        self._encode = encode
        self._stored: dict[Definition, tuple[TDataStd_TreeNode, TopoDS_Shape]] = {}
        self._components: dict[Instance, TDF_Label] = {}
        self._color = cache(self._add_color)
        self._material = cache(self._add_material)
        self._layer = cache(lambda name: self._layers.AddLayer(encode(name)))

    def write(self, roots: list[Instance]) -> None:
        # Roots are read back in the order of their labels.
        root_labels = {root: TDF_TagSource.NewChild_s(self._shapes) for root in roots}
        placed = roots_needing_an_instance(roots)
        reserved = {root.definition: root_labels[root] for root in roots if root not in placed}
        for definition in definitions_under(roots):
            label = reserved.get(definition) or TDF_TagSource.NewChild_s(self._shapes)
            self._definition(label, definition)
        for root in roots:
            if root in placed:
                shape = self._instance(root_labels[root], root)
                TNaming_Builder(root_labels[root]).Generated(shape)

    def _definition(self, label: TDF_Label, definition: Definition) -> None:
        shape = definition.shape
        if shape is None:
            shape, builder = TopoDS_Compound(), BRep_Builder()
            builder.MakeCompound(shape)
            for child in definition.children:
                self._components[child] = component = TDF_TagSource.NewChild_s(label)
                builder.Add(shape, self._instance(component, child))
            for route, color in definition.route_colors.items():
                self._route(definition.instances_on(route), color)
        else:
            XCAFDoc_ShapeMapTool.Set_s(label).SetShape(shape)
        TNaming_Builder(label).Generated(shape)
        TDataStd_Name.Set_s(label, self._encode(definition.name))
        if definition.children:
            TDataStd_UAttribute.Set_s(label, XCAFDoc.AssemblyGUID_s())
        if definition.role is not Role.NONE:
            TDataStd_Comment.Set_s(label, extended(definition.role.value))
        self._style(label, definition.style, definition.shape)
        for mark in definition.marks:
            if mark.shape.IsSame(shape):  # Other programs look for these layers on the part.
                self._style(label, Style(layers=mark.style.layers), None)
                mark = replace(mark, style=replace(mark.style, layers=()))
            if mark.name or mark.style != PLAIN:
                self._mark(TDF_TagSource.NewChild_s(label), mark)
        self._stored[definition] = TDataStd_TreeNode.Set_s(label, _REFERENCE), shape

    def _route(self, instances: list[Instance], color: Rgba) -> None:
        """A label below each component on the way, linked to the next (SHUO)."""
        labels = [TDF_TagSource.NewChild_s(self._components[each]) for each in instances]
        links = [XCAFDoc_GraphNode.Set_s(label, XCAFDoc.SHUORefGUID_s()) for label in labels]
        for upper, lower in pairwise(links):
            upper.SetChild(lower)
            lower.SetFather(upper)
        self._style(labels[0], Style(color), None)

    def _mark(self, label: TDF_Label, mark: Mark) -> None:
        TNaming_Builder(label).Generated(mark.shape)
        if mark.name:
            TDataStd_Name.Set_s(label, self._encode(mark.name))
        self._style(label, mark.style, mark.shape)

    def _instance(self, label: TDF_Label, instance: Instance) -> TopoDS_Shape:
        users, shape = self._stored[instance.definition]
        XCAFDoc_Location.Set_s(label, instance.location)
        users.Prepend(TDataStd_TreeNode.Set_s(label, _REFERENCE))
        TDataStd_Name.Set_s(label, self._encode(instance.name))
        if instance.style is not PLAIN:
            self._style(label, instance.style, None)
        return shape.Moved(instance.location, False)

    def _style(self, label: TDF_Label, style: Style, shape: TopoDS_Shape | None) -> None:
        if style.color:
            # Viewers prefer a colour to a material, so a colour that would snap is left out.
            if self._snaps_colors:
                self._materials.SetShapeMaterial(label, self._material(style.color))
            if not self._snaps_colors or _is_named(style.color):
                self._set_color(label, style.color, XCAFDoc_ColorType.XCAFDoc_ColorSurf)
        is_wireframe = shape is not None and not has_faces(shape)
        if curve_color := style.curve_color or (style.color if is_wireframe else None):
            self._set_color(label, curve_color, XCAFDoc_ColorType.XCAFDoc_ColorCurv)
            if self._snaps_colors:  # A label has one material, and the faces have it.
                exact = TDataStd_RealArray.Set_s(label, 1, 4)
                for index, value in enumerate(curve_color, start=1):
                    exact.SetValue(index, value)
        for layer in style.layers:
            self._layers.SetLayer(label, self._layer(layer))
        if style.hidden:
            self._colors.SetVisibility(label, False)

    def _set_color(self, label: TDF_Label, color: Rgba, kind: XCAFDoc_ColorType) -> None:
        self._colors.SetColor(label, self._color(color), kind)

    def _add_color(self, color: Rgba) -> TDF_Label:
        label = TDF_TagSource.NewChild_s(self._colors.BaseLabel())
        XCAFDoc_Color.Set_s(label, Quantity_ColorRGBA(*color))
        return label

    def _add_material(self, color: Rgba) -> TDF_Label:
        surface = XCAFDoc_VisMaterialPBR()
        surface.BaseColor, surface.Metallic = Quantity_ColorRGBA(*color), 0.0
        surface.IsDefined = True
        material = XCAFDoc_VisMaterial()
        material.SetPbrMaterial(surface)
        name = Quantity_ColorRGBA.ColorToHex_s(surface.BaseColor)
        return self._materials.AddMaterial(material, TCollection_AsciiString(name))


@lru_cache(maxsize=1024)
def _is_named(color: Rgba) -> bool:
    rgb = Quantity_ColorRGBA(*color).GetRGB()
    return color[3] == 1 and bool(rgb.IsEqual(Quantity_Color(rgb.Name())))
