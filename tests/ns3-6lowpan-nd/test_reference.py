"""The reference, with its new files built under -Wall -Wextra -Werror, ASan and UBSan."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ndlab.wireshark import disagreements
from ndverifier.grading import play
from ndverifier.scenarios import (
    CROWD,
    dialogue_checks,
    drawn_networks,
    healing_meshes,
    network_scenario,
)
from ndverifier.user_networks import read_networks
from solvable.kit.upstream import Runner

TREE = Path("/app/ns-3")
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# ns-3's own IPv6 stack leaves cycles of references behind.
WITHOUT_LEAK_CHECK = ["env", "ASAN_OPTIONS=detect_leaks=0"]
# Without the limit on memory in the first two words, which ASan's shadow would exceed.
RUNNER = Runner(wrap=lambda argv: [*WITHOUT_LEAK_CHECK, *argv[2:]])
SEED = 11


@pytest.fixture(scope="session")
def link(task, tmp_path_factory):
    """Links a program, once a sanitized build of the module has taken the library's place."""
    subprocess.run(["sh", task / "solution/solve.sh"], check=True)
    subprocess.run(["cmake", TREE / "cmake-cache"], check=True)
    folder, module = tmp_path_factory.mktemp("sanitized"), TREE / "src/sixlowpan"
    flags = ["-std=c++17", "-DNS3_ASSERT_ENABLE", "-DNS3_LOG_ENABLE", "-fPIC"]
    flags += ["-isystem", TREE / "build/include"]

    def compile_file(source):
        ours = [*WARNINGS, *SANITIZERS] if "-nd-" in source.name else []
        subprocess.run(["g++", *flags, *ours, "-c", source], cwd=folder, check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_file, [*module.glob("model/*.cc"), *module.glob("helper/*.cc")]))
    (library,) = TREE.glob("build/lib/libns3*-sixlowpan-default.so")
    subprocess.run(["g++", "-shared", *SANITIZERS, *folder.glob("*.o"), "-o", library], check=True)

    def link_program(source):
        program = folder / source.stem
        subprocess.run(["ns3-link", *WARNINGS, *SANITIZERS, "-o", program, source], check=True)
        return program

    return link_program


@pytest.fixture(scope="session")
def driver(task, link):
    return link(task / "tests/driver/driver.cc")


@pytest.mark.parametrize("check", dict(dialogue_checks()))
def test_the_dialogues_pass(driver, check):
    scenarios = [it for it in dict(dialogue_checks())[check] if it.name.endswith("-0")]
    assert [play(RUNNER, driver, SEED, it).problem for it in scenarios] == [None] * len(scenarios)


@pytest.mark.parametrize(
    "scenario", [CROWD, *drawn_networks(SEED, 5), *healing_meshes(1)], ids=lambda it: it.name
)
def test_a_network_settles_and_tshark_reads_what_the_verifier_reads(driver, scenario):
    outcome = play(RUNNER, driver, SEED, scenario)
    assert outcome.problem is None
    assert list(disagreements(outcome.record)) == []


@pytest.mark.parametrize("check", ["old-neighbours", "bindings"])
def test_tshark_reads_the_old_forms_and_the_errors_alike(driver, check):
    for scenario in (it for it in dict(dialogue_checks())[check] if it.name.endswith("-0")):
        record = play(RUNNER, driver, SEED, scenario).record
        record.frames = [it for it in record.frames if it.sender == record.sent[0].node]
        assert list(disagreements(record)) == []


def test_the_first_to_claim_an_address_keeps_it_across_three_hops(task, driver):
    (network,) = read_networks(task / "examples").values()
    outcome = play(RUNNER, driver, SEED, network_scenario("orchard", network))
    contested = [it for it in outcome.record.traces if str(it.address) == "fd00:1::beef"]
    assert outcome.problem is None
    assert {(it.node, it.number) for it in contested if it.kind == "result"} == {(10, 0), (12, 1)}


def test_the_example_pings_and_prints_its_bindings(link):
    program = link(TREE / "src/sixlowpan/examples/example-sixlowpan-nd.cc")
    finished = Runner().run([*WITHOUT_LEAK_CHECK, program, "--hosts=3"], TREE)
    assert finished.status == 0, finished.stderr
    assert finished.stderr.count("Received Echo Reply") == 2
    assert len(finished.stdout.splitlines()) == 6
