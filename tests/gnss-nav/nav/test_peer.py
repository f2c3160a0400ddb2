"""The benchmark's peer, which says little about the reference unless it is sound itself."""

import importlib
from dataclasses import replace

import numpy as np
import pytest
from proving_ground import OPEN_SKY_M, town, without

from navscore.canyon import Canyon
from navscore.drive import Span
from navscore.geodesy import displaced

WILD = Span(45, 55)


@pytest.mark.usefixtures("navengine")
def test_the_wild_fixes_of_a_canyon_count_as_none(stage, monkeypatch):
    peer = importlib.import_module("peer")

    def wild(fixes):
        off_m = np.outer(WILD.holds(fixes.time_s), [3000.0, 0.0])
        lat_deg, lon_deg = displaced(fixes.lat_deg, fixes.lon_deg, off_m)
        velocity_en_mps = fixes.velocity_en_mps + off_m / 30.0
        return replace(fixes, lat_deg=lat_deg, lon_deg=lon_deg, velocity_en_mps=velocity_en_mps)

    def errors_m(change):
        scenario = stage(town(60), streets={"canyons": (Canyon(40, 60),)})
        scenario = replace(scenario, fixes=change(scenario.fixes))
        return peer.run_peer(scenario, peer.PeerTuning()).distance_m

    without_m = errors_m(without(WILD))
    assert errors_m(wild) == pytest.approx(without_m, abs=0.05)
    monkeypatch.setattr(peer, "CHI_SQUARED_GATE", np.inf)
    assert errors_m(wild).max() > 5.0 * OPEN_SKY_M
