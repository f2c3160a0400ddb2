"""The benchmark's peer, which says little about the reference unless it is sound itself."""

import importlib
from dataclasses import replace

import numpy as np
import pytest
from proving_ground import OPEN_SKY_M, town

from navscore.canyon import Canyon
from navscore.drive import Span
from navscore.geodesy import displaced


@pytest.mark.usefixtures("navengine")
def test_its_gate_keeps_out_the_wild_fixes_of_a_canyon(stage, monkeypatch):
    peer = importlib.import_module("peer")

    def wild(fixes):
        off_m = np.outer(Span(45, 55).holds(fixes.time_s), [3000.0, 0.0])
        lat_deg, lon_deg = displaced(fixes.lat_deg, fixes.lon_deg, off_m)
        return replace(fixes, lat_deg=lat_deg, lon_deg=lon_deg)

    scenario = stage(town(60), fixes=wild, streets={"canyons": (Canyon(40, 60),)})
    assert peer.run_peer(scenario, peer.PeerTuning()).distance_m.max() < OPEN_SKY_M
    monkeypatch.setattr(peer, "CHI_SQUARED_GATE", np.inf)
    assert peer.run_peer(scenario, peer.PeerTuning()).distance_m.max() > 5.0 * OPEN_SKY_M
