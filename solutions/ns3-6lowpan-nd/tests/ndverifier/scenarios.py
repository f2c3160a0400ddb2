"""The scenarios of each check, drawn from the seed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from ndverifier.dialogues.catalogue import DIALOGUES, Dialogue
from ndverifier.dialogues.testbed import Testbed
from ndverifier.message_rules import Role
from ndverifier.networks.crowd import play_crowd
from ndverifier.networks.drawing import SHAPES, draw_network
from ndverifier.networks.healing import Mesh
from ndverifier.networks.network import Network
from ndverifier.networks.playing import NetworkRun
from ndverifier.simulation import Simulation

_NETWORKS_OF_EACH_SHAPE = 4
_HEALING_MESHES = 16


@dataclass(frozen=True)
class Scenario:
    """`play` raises Violation. The seed and the name give its random numbers, and ns-3's."""

    name: str
    play: Callable[[Simulation, Random], None]
    network: Network | None = None


def network_scenario(name: str, network: Network) -> Scenario:
    return Scenario(
        name, lambda simulation, rng: NetworkRun(simulation, network, rng).run(), network
    )


def drawn_networks(seed: int, count: int) -> list[Scenario]:
    shapes = (SHAPES[number % len(SHAPES)] for number in range(count))
    return [
        network_scenario(
            f"{shape}-{number}", draw_network(Random(f"{seed} network {number}"), shape)
        )
        for number, shape in enumerate(shapes)
    ]


def healing_meshes(count: int) -> list[Scenario]:
    return [Scenario(f"healing-{n}", lambda it, rng: Mesh(it, rng).run()) for n in range(count)]


def dialogue_checks() -> Iterator[tuple[str, list[Scenario]]]:
    for check, dialogues in DIALOGUES.items():
        yield check, [scenario for it in dialogues for scenario in _scenarios_of(it)]


def checks(seed: int) -> Iterator[tuple[str, list[Scenario]]]:
    """The quickest first."""
    yield from dialogue_checks()
    yield "crowd", [CROWD]
    yield "healing", healing_meshes(_HEALING_MESHES)
    yield "networks", drawn_networks(seed, _NETWORKS_OF_EACH_SHAPE * len(SHAPES))


def _scenarios_of(dialogue: Dialogue) -> Iterator[Scenario]:
    title = dialogue.play.__name__.replace("_", "-")
    for role in dialogue.roles:
        for number in range(dialogue.draws):
            yield Scenario(f"{role}-{title}-{number}", partial(_play_dialogue, dialogue, role))


def _play_dialogue(dialogue: Dialogue, role: Role, simulation: Simulation, rng: Random) -> None:
    dialogue.play(Testbed(simulation, rng, role))


CROWD = Scenario("crowd", play_crowd)
