"""Scale definitions about their origins: for a change of unit, or to rid placements of scale."""

from dataclasses import replace

from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location

from .model import Definition, Instance, definitions_under

_RIGID_TOLERANCE = 1e-12


def is_rigid(instance: Instance) -> bool:
    """OpenCascade holds a mirror as a half turn with a scale of -1."""
    return bool(abs(instance.location.Transformation().ScaleFactor() - 1) <= _RIGID_TOLERANCE)


def instances_not_rigid(roots: list[Instance]) -> list[Instance]:
    below = [child for parent in definitions_under(roots) for child in parent.children]
    return [instance for instance in (*roots, *below) if not is_rigid(instance)]


def in_other_unit(roots: list[Instance], factor: float) -> list[Instance]:
    if abs(factor - 1) <= _RIGID_TOLERANCE:
        return roots
    scaler = _Scaler(makes_rigid=False)
    return [scaler.instance(root, factor) for root in roots]


def made_rigid(roots: list[Instance]) -> list[Instance]:
    """The same geometry in space, from mirrored and scaled copies of the definitions."""
    scaler = _Scaler(makes_rigid=True)
    return [scaler.instance(root, 1.0) for root in roots]


class _Scaler:
    def __init__(self, makes_rigid: bool) -> None:
        self._makes_rigid = makes_rigid
        self._scaled: dict[tuple[Definition, float], Definition] = {}

    def instance(self, instance: Instance, factor: float) -> Instance:
        # A scale f commutes with a rotation: f (s R x + t) = R (f s x) + f t.
        old, motion = instance.location.Transformation(), gp_Trsf()
        motion.SetRotation(old.GetRotation())
        inner_factor = factor
        if not is_rigid(instance):
            if self._makes_rigid:
                inner_factor *= old.ScaleFactor()
            else:
                motion.SetScaleFactor(old.ScaleFactor())
        motion.SetTranslationPart(gp_Vec(old.TranslationPart()).Multiplied(factor))
        location = instance.location if instance.location.IsIdentity() else TopLoc_Location(motion)
        definition = self._definition(instance.definition, inner_factor)
        return replace(instance, definition=definition, location=location)

    def _definition(self, definition: Definition, factor: float) -> Definition:
        key = definition, float(f"{factor:.12g}")
        if key not in self._scaled:
            children = [self.instance(child, factor) for child in definition.children]
            scaled = self._scaled[key] = replace(definition, children=children)
            if definition.shape is not None and key[1] != 1:
                scale = gp_Trsf()
                scale.SetScale(gp_Pnt(), factor)
                transform = BRepBuilderAPI_Transform(definition.shape, scale, True)
                scaled.shape = transform.Shape()
                scaled.marks = [
                    replace(mark, shape=transform.ModifiedShape(mark.shape))
                    for mark in definition.marks
                ]
        return self._scaled[key]
