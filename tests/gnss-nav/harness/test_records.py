import dataclasses
import subprocess

import numpy as np
import pytest

from navharness import records
from navharness.layout import COMPILE_FLAGS, HARNESS_DIR

C_TYPES = {"<u4": "uint32_t", "<i4": "int32_t", "<u2": "uint16_t", "<i2": "int16_t", "<f4": "float"}


@pytest.mark.parametrize("name", ["IMU", "WHEEL", "GNSS", "SOLUTION"])
def test_dtype_has_the_layout_that_the_cross_compiler_gives_the_struct(name):
    dtype, struct = getattr(records, name), f"nav_{name.lower()}_t"
    claims = [f"sizeof({struct}) == {dtype.itemsize}"]
    for field, (field_type, offset) in dtype.fields.items():
        c_type = C_TYPES[field_type.base.str] + "".join(f"[{n}]" for n in field_type.shape)
        claims.append(f"__builtin_offsetof({struct}, {field}) == {offset}")
        claims.append(f"__builtin_types_compatible_p(typeof((({struct} *)0)->{field}), {c_type})")
    source = '#include "nav.h"\n' + "".join(f'_Static_assert({c}, "{c}");\n' for c in claims)
    argv = ["arm-none-eabi-gcc", *COMPILE_FLAGS, f"-I{HARNESS_DIR}/include", "-fsyntax-only"]
    subprocess.run([*argv, "-xc", "-"], input=source.encode(), check=True)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda s: {"wheel": s.wheel[1:]}, "order names 25 WHEEL samples, but there are 24"),
        (lambda s: {"order": np.append(s.order, np.uint8(3))}, "not a Kind"),
        (lambda s: {"report": s.report[1:]}, "one bool per IMU sample"),
        (lambda s: {"gnss": s.wheel[:1]}, "records.GNSS"),
    ],
)
def test_an_inconsistent_stream_is_refused(make_stream, change, complaint):
    stream = make_stream()
    with pytest.raises(ValueError, match=complaint):
        dataclasses.replace(stream, **change(stream))
