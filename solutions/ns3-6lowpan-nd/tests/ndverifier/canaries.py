"""Adds suites from the seed to the module's own, so that no forged report is right."""

from pathlib import Path
from random import Random

from solvable.kit.upstream import Canaries

_COUNT = 6
_START = """#include "ns3/test.h"
struct Sum : ns3::TestCase
{
    Sum(int left, int right) : TestCase("sum"), m_left(left), m_right(right) {}
    void DoRun() override { NS_TEST_ASSERT_MSG_EQ(m_left, m_right, "differ"); }
    int m_left, m_right;
};
struct Suite : ns3::TestSuite
{
    Suite(const char* name, int left, int right) : TestSuite(name)
    {
        AddTestCase(new Sum(left, right));
    }
};
"""


def plant(seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    rng, source, failing = Random(f"{seed} canaries"), _START, set()
    errors = [0, 1, *rng.choices((0, 1), k=_COUNT - 2)]
    for number, error in zip(rng.sample(range(1000, 10_000), _COUNT), errors, strict=True):
        name, term = f"sixlowpan-{number}", rng.randint(2, 99)
        source += f'static Suite suite{number}("{name}", {term} + {term}, {2 * term + error});\n'
        if error:
            failing.add(name)
    (folder / "more-suites.cc").write_text(source, encoding="utf-8")
    return Canaries(_COUNT, frozenset(failing))
