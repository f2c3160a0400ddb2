"""Keeps the crowd's run and one network's, for Wireshark and for the plot."""

from collections.abc import Sequence
from pathlib import Path

from ndverifier.grading import Outcome
from ndverifier.messages import Kind
from solvable.kit.atomic import write_json

_KEPT_CHECKS = ("crowd", "networks", "your-networks")


def keep_for_plot(logs_dir: Path, check: str, outcomes: Sequence[Outcome]) -> None:
    """Of several networks, the first that failed, or else the one with the most events."""
    if check not in _KEPT_CHECKS:
        return
    outcome = max(outcomes, key=_interest)
    network, record = outcome.scenario.network, outcome.record
    outcome.save(logs_dir / check)
    summary = {
        "name": outcome.scenario.name,
        "roles": {name: node.role for name, node in network.nodes.items()} if network else {},
        "loss": network.loss if network else 0,
        "events": [
            [it.at_s, it.end_s, it.node, it.action] for it in (network.events if network else ())
        ],
        "results": [
            [it.time_s, it.node, it.address.is_link_local, it.number]
            for it in record.traces
            if it.kind == "result"
        ],
        "messages": [
            [it.time_s, it.node, it.message.kind.name]
            for it in record.sent
            if it.message.kind in (Kind.RS, Kind.RA, Kind.NS, Kind.NA)
        ],
    }
    write_json(logs_dir / check / "summary.json", summary)


def _interest(outcome: Outcome) -> tuple[bool, int]:
    network = outcome.scenario.network
    return bool(outcome.problem), len(network.events) if network else 0
