"""Write a STEP file: OpenCascade translates the parts, and the structure is written here."""

from dataclasses import dataclass

from . import step_frame
from .errors import warn
from .model import Definition, Instance, Role, definitions_under, roots_needing_an_instance
from .occt import is_empty, step_settings
from .part21 import Records
from .scaling import instances_not_rigid, made_rigid
from .step_geometry import GeometryWriter
from .step_inheritance import Repeats
from .step_products import ProductWriter, styles_its_representation


@dataclass(frozen=True)
class StepOptions:
    """`scale` is the number of the file's `unit` in one of the assembly's."""

    unit: str
    scale: float
    write_pcurves: bool
    precision_mode: int


def step_text(roots: list[Instance], file_name: str, options: StepOptions) -> str:
    roots = _bare_roots(_rigid(roots))
    # Roots are read back in the order of their products.
    definitions = definitions_under(roots)
    settings = {
        "write.step.assembly": 0,
        "write.step.nonmanifold": 0,
        "write.step.unit": 2,  # Millimetres, which GeometryWriter replaces.
        "write.surfacecurve.mode": int(options.write_pcurves),
        "write.precision.mode": options.precision_mode,
    }
    with step_settings(settings):
        parts = [each for each in definitions if each.shape is not None]
        geometry = GeometryWriter(
            [part for part in parts if not is_empty(part.shape)], options.scale
        )
        records = Records(geometry.last_number)
        geometry_text, bodies = geometry.write(step_frame.length_unit(records, options.unit))

    needs_ap242 = any(styles_its_representation(each, bodies.get(each)) for each in definitions)
    protocol = step_frame.AP242 if needs_ap242 else step_frame.AP214
    application = step_frame.add_application(records, protocol)
    products = ProductWriter(records, application, Repeats(roots), options.unit, options.scale)
    for definition in definitions:
        products.add(definition, bodies.get(definition))
    products.finish()
    header = step_frame.header(file_name, protocol)
    return "".join([header, geometry_text, *records.lines, step_frame.FOOTER])


def _rigid(roots: list[Instance]) -> list[Instance]:
    distorted = instances_not_rigid(roots)
    if not distorted:
        return roots
    others = f" and {len(distorted) - 1} more" if len(distorted) > 1 else ""
    warn(
        f"STEP cannot hold the mirrored or scaled placement of {distorted[0].name!r}{others}, "
        "so transformed copies are written. XML and XBF keep such placements"
    )
    return made_rigid(roots)


def _bare_roots(roots: list[Instance]) -> list[Instance]:
    """STEP has no instance without a parent, so a root that needs one gets a parent."""
    placed = roots_needing_an_instance(roots)
    return [
        Instance(Definition(root.name, children=[root], role=Role.PLACEMENT), root.name)
        if root in placed
        else root
        for root in roots
    ]
