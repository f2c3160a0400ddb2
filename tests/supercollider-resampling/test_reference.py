"""The reference's scsynth under ASan and UBSan, with no warning from its new files.

Only the files that hold the feature are compiled that way, and the real-time pool gives way to
malloc, so that ASan sees each allocation. supernova shares all the new headers.
"""

import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from sclab.builds import RUNNER, TREE
from scverifier.cases import play
from scverifier.definitions import reporter
from scverifier.plan import planned_checks
from scverifier.score import SETUP_BLOCK, Command, Score
from scverifier.servers import install
from scverifier.synthdef import Request, encode_file

BUILD = TREE / "build"
SANITIZED = ("SC_Graph.cpp", "SC_GraphDef.cpp", "IOUGens.cpp", "SC_AllocPool.cpp")
# The server packs units and their arrays without regard to alignment, and frees little at its exit.
SANITIZERS = "-O1 -fsanitize=address,undefined -fno-sanitize=alignment"
ENVIRONMENT = {
    "ASAN_OPTIONS": "detect_leaks=0",
    "UBSAN_OPTIONS": f"halt_on_error=1:suppressions={Path(__file__).with_name('ubsan.supp')}",
}
CHECKS = dict(planned_checks(11))


@pytest.fixture(scope="module")
def sanitized(task, builds):
    """Builds scsynth and its plug-ins, and returns the server and the compiler's warnings."""
    subprocess.run(["sh", task / "solution/solve.sh"], check=True)
    listing = ["ninja", "-C", BUILD, "-t", "commands", "scsynth", "IOUGens", "BinaryOpUGens"]
    commands = subprocess.run(listing, check=True, capture_output=True, text=True).stdout
    compiles = [it for it in commands.splitlines() if " -c " in it]

    def compile_file(command):
        source = Path(shlex.split(command)[-1])
        flags = f"{SANITIZERS} -Wall -Wextra -DDISABLE_MEMORY_POOLS"
        command += (
            f" {flags}" if source.name in SANITIZED else " -O0" * ("/plugins/" not in str(source))
        )
        done = subprocess.run(command, shell=True, cwd=BUILD, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    with ThreadPoolExecutor(2) as pool:
        warnings = "".join(pool.map(compile_file, compiles))
    for link in (it for it in commands.splitlines() if it not in compiles):
        subprocess.run(
            link.replace("/c++ ", f"/c++ {SANITIZERS} "), shell=True, cwd=BUILD, check=True
        )
    runner = replace(RUNNER, env=ENVIRONMENT)
    return replace(builds.patched("scsynth"), build=install(BUILD), runner=runner), warnings


def test_the_new_files_give_no_warning(task, sanitized):
    new = {it.name for it in (task / "solution").rglob("*.hpp")}
    warnings = [it for it in sanitized[1].splitlines() if ": warning: " in it]
    assert warnings, "upstream's own files give some, so the flags have had no effect"
    assert [it for it in warnings if Path(it.split(":")[0]).name in new] == []


@pytest.mark.parametrize("check", CHECKS)
def test_the_scores_render_as_they_must(builds, sanitized, check):
    for case in CHECKS[check][:6]:
        assert play(case, sanitized[0], case.truth(builds.unpatched("scsynth"))).problem is None


def test_no_garbled_file_of_version_3_harms_the_server(sanitized):
    rng, commands = Random(5), []
    original = encode_file([reporter(name, Request(4, 0, 2, 0)) for name in ("first", "second")])
    for _ in range(3000):
        content = bytearray(
            original[: rng.choice((len(original), rng.randrange(8, len(original))))]
        )
        for _ in range(rng.randint(1, 3) * (len(content) > 8)):
            content[rng.randrange(8, len(content))] = rng.choice((0, 1, 2, 127, 128, 255))
        commands.append(Command(SETUP_BLOCK, ("/d_recv", bytes(content))))
    rendering = sanitized[0].render(Score(64, 48000, 4, 1, tuple(commands)))
    assert rendering.stdout.count("exception in GraphDefLib_Read") > 1000
