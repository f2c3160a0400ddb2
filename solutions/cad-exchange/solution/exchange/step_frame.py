"""What surrounds the products in a STEP file: the header, the schema and the units."""

from dataclasses import dataclass
from datetime import UTC, datetime

from .part21 import Records, real, string
from .step_entities import ORIGINATING_SYSTEM
from .units import millimetres_in

FOOTER = "ENDSEC;\nEND-ISO-10303-21;\n"

_SI_PREFIXES = {"MM": ".MILLI.", "CM": ".CENTI.", "M": "$", "KM": ".KILO."}
_SI_PREFIXES |= {"UM": ".MICRO.", "NM": ".NANO."}
_IMPERIAL_NAMES = {"INCH": "INCH", "FT": "FOOT", "MI": "MILE"}
_CONFUSION_MM = 1e-7


@dataclass(frozen=True)
class Protocol:
    schema: str
    name: str
    year: int
    application: str


AP214 = Protocol(
    "AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }",
    "automotive_design",
    2000,
    "core data for automotive mechanical design processes",
)
AP242 = Protocol(
    "AP242_MANAGED_MODEL_BASED_3D_ENGINEERING_MIM_LF { 1 0 10303 442 1 1 4 }",
    "ap242_managed_model_based_3d_engineering",
    2014,
    "managed model based 3d engineering",
)


def header(file_name: str, protocol: Protocol) -> str:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return (
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('Assembly'),'2;1');\n"
        f"FILE_NAME({string(file_name)},'{now}',(''),(''),\n"
        f"'Open CASCADE','{ORIGINATING_SYSTEM}','');\n"
        f"FILE_SCHEMA(('{protocol.schema}'));\nENDSEC;\nDATA;\n"
    )


def add_application(records: Records, protocol: Protocol) -> int:
    number = records.add(f"APPLICATION_CONTEXT('{protocol.application}')")
    records.add(
        "APPLICATION_PROTOCOL_DEFINITION('international standard',"
        f"'{protocol.name}',{protocol.year},#{number})"
    )
    return number


def length_unit(records: Records, unit: str) -> str:
    if unit in _SI_PREFIXES:
        return f"(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT({_SI_PREFIXES[unit]},.METRE.))"
    millimetre = records.shared(length_unit(records, "MM"))
    size = f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE({real(millimetres_in(unit))}),#{millimetre})"
    exponents = records.shared("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
    conversion = f"CONVERSION_BASED_UNIT('{_IMPERIAL_NAMES[unit]}',#{records.shared(size)})"
    return f"({conversion}LENGTH_UNIT()NAMED_UNIT(#{exponents}))"


def add_context(records: Records, unit: str) -> int:
    """A coordinate system. The two ends of a placement must each have their own."""
    length = records.shared(length_unit(records, unit))
    angle = records.shared("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
    solid_angle = records.shared("(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT())")
    accuracy = real(_CONFUSION_MM / millimetres_in(unit))
    uncertainty = records.shared(
        f"UNCERTAINTY_MEASURE_WITH_UNIT(LENGTH_MEASURE({accuracy}),#{length},"
        "'distance_accuracy_value','confusion accuracy')"
    )
    return records.add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT((#{uncertainty}))"
        f"\nGLOBAL_UNIT_ASSIGNED_CONTEXT((#{length},#{angle},#{solid_angle}))"
        "REPRESENTATION_CONTEXT('','3D'))"
    )
