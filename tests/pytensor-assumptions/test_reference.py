import os
from pathlib import Path

import pytest

from ptverifier.fact_families import FACT_FAMILIES
from ptverifier.user_data import read_cases
from ptverifier.value_families import VALUE_FAMILIES

FIRST_SEED = int(os.environ.get("SOLVABLE_SEED", "0"))


def test_it_does_what_it_promises_beyond_the_instruction(run_with_reference):
    file = Path(__file__).with_name("beyond_instruction.py")
    run_with_reference(
        "-m", "pytest", "-qc", "/dev/null", "--noconftest", "-pno:cacheprovider", file
    )


def test_it_passes_the_examples(examples, problems_with_reference):
    cases = read_cases(examples, "examples", seed=0)
    assert len(cases) == 6
    assert problems_with_reference(cases) == []


@pytest.mark.nightly
@pytest.mark.parametrize("family", [*FACT_FAMILIES, *VALUE_FAMILIES], ids=lambda f: f.name)
@pytest.mark.parametrize("offset", range(int(os.environ.get("PYTENSOR_SEEDS", "4"))))
def test_it_passes_in_bulk(offset, family, problems_with_reference):
    cases = list(family.cases(100 * FIRST_SEED + offset + 1000))
    assert len(cases) >= 0.9 * family.count
    problems = problems_with_reference(cases)
    assert not problems, "\n".join(problems)
