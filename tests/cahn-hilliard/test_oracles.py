"""The oracles against high-precision differences, and their protocol."""

import contextlib
import math
import socket
import struct
from random import Random

import mpmath
import pytest

from chharness.instance import NUMBERS, make_instance
from chharness.oracle import start_oracle
from chverifier.suite import CASES, draw_document

DEFINE, INITIAL, FORCING, FLUXES = 1, 2, 3, 4
EVERY_FUNCTION = {
    **dict(zip(NUMBERS, (1, 0.2, -0.1, 0.35, 2, 0.1, 0.5), strict=True)),
    "solution": "tan(x*y/2) - sinh(x+t)/cosh(y) + atan(x-y*t)*log(3+x)"
    " + (2+y)^(x*t) + -x^3/(2+y)^1.5",
    "define": {},
}
ONE_OF_EACH_FAMILY = {case.family.__name__: draw_document(case, Random(1)) for case in CASES}


def request(operation, count, time=0.0, number=0, points=()):
    data = b"".join(struct.pack("<2d", *point) for point in points)
    return struct.pack("<HHId", operation, number, count, time) + data


def reply(connection, count):
    return struct.unpack(f"<{count}d", connection.recv(8 * count, socket.MSG_WAITALL))


def exact_fields(document):
    """c, mu and a Laplacian, by Python's own reading of the formulas and central differences."""
    h = mpmath.mpf(10) ** -12

    def c(x, y, t):
        class Names(dict):
            def __missing__(self, name):
                if name in document["define"]:
                    self[name] = evaluate(document["define"][name])
                    return self[name]
                return mpmath.mpf(document[name]) if name in document else getattr(mpmath, name)

        def evaluate(text):
            return eval(text.replace("^", "**"), {}, names)

        names = Names(x=x, y=y, t=t)
        return evaluate(document["solution"])

    def lap(u, x, y, t):
        around = u(x + h, y, t) + u(x - h, y, t) + u(x, y + h, t) + u(x, y - h, t)
        return (around - 4 * u(x, y, t)) / h**2

    def mu(x, y, t):
        return c(x, y, t) ** 3 - c(x, y, t) - document["epsilon"] ** 2 * lap(c, x, y, t)

    return c, mu, lap


@pytest.mark.parametrize("name", [*ONE_OF_EACH_FAMILY, "every function"])
@mpmath.workdps(80)
def test_answers_match_an_independent_derivation(oracle_program, parameters, name):
    document = ONE_OF_EACH_FAMILY.get(name, EVERY_FUNCTION)
    instance = make_instance(name, document, name)
    c, mu, lap = exact_fields(document)
    hole, time = complex(instance.hole_x, instance.hole_y), 0.6 * instance.final_time
    turns = [complex(math.cos(angle), math.sin(angle)) for angle in (0.3, 1.7, 3.0, 4.1, 5.5)]
    edge = [(instance.outer_radius * turn, turn) for turn in turns]
    edge += [(hole + instance.hole_radius * turn, -turn) for turn in turns]
    inside = [0.6 * edge[i][0] + 0.4 * edge[i + 5][0] for i in range(5)] + [z for z, _ in edge]
    with start_oracle(oracle_program, instance, parameters) as oracle:
        oracle.solver_end.sendall(
            request(DEFINE, 15, points=[(z.real, z.imag) for z in inside])
            + request(DEFINE, 10, number=1, points=[(z.real, z.imag) for z, _ in edge])
            + request(INITIAL, 15)
            + request(FORCING, 15, time)
            + request(FLUXES, 10, time, number=1)
        )
        initial, forcing, fluxes = (reply(oracle.solver_end, n) for n in (15, 15, 20))
        assert oracle.finish() is None

    def slope(u, z, direction, time_direction=0):
        def along(s):
            x, y = z.real + s * direction.real, z.imag + s * direction.imag
            return u(x, y, time + s * time_direction)

        h = mpmath.mpf(10) ** -14
        return (along(h) - along(-h)) / (2 * h)

    def close(found, expected):
        size = float(max(map(abs, expected)))
        return list(found) == pytest.approx(list(map(float, expected)), rel=0, abs=1e-11 * size)

    places = [(mpmath.mpf(z.real), mpmath.mpf(z.imag)) for z in inside]
    rates = [slope(c, z, 0j, 1) for z in inside]
    diffusion = [instance.mobility * lap(mu, *place, time) for place in places]
    assert close(initial, [c(*place, 0) for place in places])
    assert close(forcing, [rate - term for rate, term in zip(rates, diffusion, strict=True)])
    assert close(fluxes, [slope(u, z, normal) for z, normal in edge for u in (c, mu)])
    truth = [instance.solution(z.real, z.imag, time) for z in inside]
    assert close(truth, [c(*place, time) for place in places])


ONE_POINT = request(DEFINE, 1, points=[(0.8, 0)])


@pytest.mark.parametrize(
    ("sent", "refusal"),
    [
        (ONE_POINT + request(INITIAL, 1, 0.01), "at t = 0 only"),
        (ONE_POINT + request(FORCING, 1, 0.011), "outside [0, T]"),
        (ONE_POINT + request(FORCING, 1, -1e-9), "outside [0, T]"),
        (ONE_POINT + request(FORCING, 1, math.nan), "outside [0, T]"),
        (ONE_POINT + request(FLUXES, 1), "off the boundary"),
        (ONE_POINT + request(FORCING, 2), "not that of the defined set"),
        (request(FORCING, 1, number=3), "not that of the defined set"),
        (request(DEFINE, 1, points=[(0.2, 0)]), "outside the ring"),
        (request(DEFINE, 1, points=[(1.001, 0)]), "outside the ring"),
        (request(DEFINE, 1, points=[(math.nan, 0)]), "outside the ring"),
        (request(DEFINE, 1, number=16), "too high"),
        (request(DEFINE, 2**32 - 1), "or too many"),
        (request(DEFINE, 101), "too many points"),
        (ONE_POINT * 6, "too many requests"),
        (request(5, 1), "unknown operation"),
        (ONE_POINT[:-1], "points were cut short"),
        (b"hello", "request was cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_rule_gets_no_answer_and_is_named(oracle_program, instance, sent, refusal):
    caps = {"oracle_points": 100, "oracle_requests": 5}
    with start_oracle(oracle_program, instance(), caps) as oracle:
        oracle.solver_end.sendall(sent)
        oracle.solver_end.shutdown(socket.SHUT_WR)
        with contextlib.suppress(ConnectionResetError):
            assert oracle.solver_end.recv(8) == b""
        assert refusal in oracle.finish()
