"""The synth that the plot shows: a sine that is driven into distortion."""

from scverifier.graph import TANH, Graph
from scverifier.synthdef import SynthDef

RATE_HZ = 48000
TONE_HZ = 2500.0
FACTORS = (1, 16)
FILE = "fuzz.npy"


def fuzz(name: str, bus: int) -> SynthDef:
    graph = Graph()
    signal = (graph.ar("SinOsc", TONE_HZ, 0) * 20).unary(TANH)
    for _ in range(4):
        signal = graph.ar("LPF", signal, 18000)
    graph.out(bus, signal)
    return graph.definition(name)
