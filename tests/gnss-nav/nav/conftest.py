"""The engine's host build, and a test track: simulated drives with faults placed by hand."""

import importlib
import os
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from navscore.drive import Drive, select
from navscore.episodes import Episodes
from navscore.installation import Installation
from navscore.metrics import solution_errors
from navscore.receiver import clean_fixes
from navscore.scenario import Scenario, judged_truth, play_out, random_for
from verifier.simulate.motion import drive_along
from verifier.simulate.sensors import record_imu, record_wheel


@pytest.fixture(scope="session")
def meson_build(repository, tmp_path_factory):
    def build(*options):
        folder = tmp_path_factory.mktemp("meson")
        # The bindings are only glue, and pybind11 is slow to optimise.
        options = ("-Ddebug=false", "-Dcpp_args=-O0", *options)
        subprocess.run(["meson", "setup", *options, folder, repository / "firmware"], check=True)
        subprocess.run(["meson", "compile", "-C", folder], check=True)
        return folder

    return build


@pytest.fixture(scope="session")
def navengine(meson_build):
    """The bindings. test_builds.py names a sanitised build and runs the suite again on that."""
    sys.path.insert(0, f"{os.environ.get('NAV_BUILD') or meson_build('-Dbindings=enabled')}/nav")
    return importlib.import_module("navengine")


@dataclass
class Outcome:
    scenario: Scenario
    engine: object
    solutions: np.ndarray

    def __post_init__(self):
        self.errors = solution_errors(self.scenario, self.solutions)

    def _during(self, start_s, end_s):
        time_s = self.scenario.truth.time_s
        return (time_s >= start_s) & (time_s <= end_s)

    def worst_m(self, start_s, end_s=np.inf):
        return self.errors.distance_m[self._during(start_s, end_s)].max()

    def worst_deg(self, start_s, end_s=np.inf):
        return np.abs(self.errors.heading_deg[self._during(start_s, end_s)]).max()

    def output(self, field, time_s):
        reported_s = self.scenario.drive.imu.time_s[self.scenario.stream.report]
        return self.solutions[field][np.searchsorted(reported_s, time_s)]

    def inside_95(self, start_s):
        """At each epoch, whether the truth is inside the engine's own 95% ellipse."""
        return self.errors.misfit[self._during(start_s, np.inf)] < 5.991

    def rms_m(self, start_s, end_s=np.inf):
        return np.sqrt(np.mean(self.errors.distance_m[self._during(start_s, end_s)] ** 2))


@pytest.fixture(scope="session")
def replay(navengine):
    def replay(scenario):
        engine = navengine.Engine(scenario.stream.metres_per_tick)
        return Outcome(scenario, engine, engine.replay(scenario.stream))

    return replay


@pytest.fixture(scope="session")
def stage():
    """A scenario on `route`. `imu`, `wheel` and `fixes` are functions that tamper with each.

    `streets` holds the other fields of its episodes.
    """

    def stage(
        route,
        seed=0,
        *,
        outages=(),
        multipath=(),
        streets=None,
        lat_deg=None,
        delay_s=0.2,
        **tamper,
    ):
        rng = random_for(seed, "test track")
        motion = drive_along(route, rng, lat_deg)
        poses = select(motion.poses, slice(1, -1, 50))
        drive = Drive("track", record_imu(motion, rng), record_wheel(motion, rng), poses)
        fixes = clean_fixes(drive, judged_truth(drive), rng)
        episodes = Episodes(tuple(outages), tuple(multipath), **(streets or {}))
        fixes = tamper.pop("fixes", lambda same: same)(fixes)
        installation = Installation.draw(rng)
        drive = replace(drive, **{name: f(getattr(drive, name)) for name, f in tamper.items()})
        return play_out(drive, episodes, installation, fixes, rng, delay_s)

    return stage
