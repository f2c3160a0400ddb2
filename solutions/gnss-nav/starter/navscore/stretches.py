"""Divides a drive's faults among the metrics.

An error outlasts its cause, so faults that overlap, or follow one another within the settling
time, form one stretch. The hardest of them says which metric judges it.
"""

from dataclasses import dataclass

from navscore.drive import Span
from navscore.episodes import SETTLING_S, Episodes, is_long

HARDEST_FIRST = ("canyon", "tunnel", "sensor-fault", "outage", "multipath")
# Faults are drawn exactly the settling time apart at the closest, and rounding must not join them.
_ROUNDING_S = 1e-6


@dataclass(frozen=True)
class Stretch(Span):
    metric: str

    @property
    def with_settling(self) -> Span:
        return Span(self.start_s, self.end_s + SETTLING_S)


def stretches(episodes: Episodes) -> list[Stretch]:
    faults = [
        *((canyon, "canyon") for canyon in episodes.canyons),
        *((outage, "tunnel" if is_long(outage) else "outage") for outage in episodes.outages),
        *((false, "outage") for false in episodes.false_fixes),
        *((fault, "sensor-fault") for fault in episodes.sensor_faults),
        *((episode, "multipath") for episode in episodes.multipath),
    ]
    joined: list[Stretch] = []
    for span, metric in sorted(faults, key=lambda fault: fault[0].start_s):
        stretch = Stretch(span.start_s, span.end_s, metric)
        if joined and span.start_s < joined[-1].with_settling.end_s - _ROUNDING_S:
            before = joined.pop()
            hardest = min(before.metric, metric, key=HARDEST_FIRST.index)
            stretch = Stretch(before.start_s, max(before.end_s, span.end_s), hardest)
        joined.append(stretch)
    return joined
