"""The generated scores whose truth is the unpatched server at each synth's own timing."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from scverifier.inside.catalogue import PROCESSORS, STORES
from scverifier.inside.own_server import Piece, noise
from scverifier.inside.patches import INPUT_BUS, SOUND_BUFFER, SOUND_FILE, Patch, Stage, dealt
from scverifier.score import SETUP_BLOCK, Command, encode_sound
from scverifier.synthdef import MAX_FACTOR, Timing
from scverifier.timings import RATES_HZ, draw_converted

Step = Callable[[Patch], None]
SYNTHS = 8
_FRAMES = 2048
_MOST_OWN_SAMPLES = 1 << 17

# What each synth of a check is sure to hold. It may hold any of the others too.
FOCUS: dict[str, Sequence[Step]] = {
    "unit-generators": [Patch.processor] * 6,
    "controls": [Patch.controls, Patch.processor],
    "local-feedback": [Patch.local_feedback, Patch.pauses],
    "buffers": [Patch.store, Patch.store, Patch.spectrum, Patch.recording],
    "timed-controls": [Patch.bursts],
    "timed-nodes": [Patch.restarts, Patch.local_feedback],
    "done-actions": [Patch.ending, Patch.local_feedback],
}
_STOPS = (Patch.ending, Patch.pauses, Patch.group_pauses)
_AT_MOST_ONCE = (Patch.controls, Patch.local_feedback, Patch.spectrum, Patch.disk, Patch.demand)


def draw_pieces(rng: Random, focus: Sequence[Step]) -> Iterator[Piece]:
    processors, stores = dealt(rng, PROCESSORS), dealt(rng, STORES)
    while True:
        block_size = rng.choice((64, 64, 64, 16, 128))
        timings = [draw_converted(rng, block_size, 16 * block_size) for _ in range(2)]
        if rng.random() < 0.1:
            timings[0] = Timing(rng.choice((4, block_size)), rng.choice((64, MAX_FACTOR)))
        frames = min(_FRAMES, _MOST_OWN_SAMPLES // max(it.factor for it in timings))
        blocks = max(8, frames // block_size)
        stage = Stage(block_size, rng.choice(RATES_HZ), blocks, processors, stores)
        parts = [_draw_patch(rng, stage, k, focus).part(timings[k % 2]) for k in range(SYNTHS)]
        yield Piece(
            block_size=block_size,
            rate_hz=stage.rate_hz,
            blocks=blocks,
            parts=parts,
            inputs=noise(rng.getrandbits(32), blocks * block_size),
            input_bus=INPUT_BUS,
            setup=(Command(SETUP_BLOCK, ("/b_allocRead", SOUND_BUFFER, SOUND_FILE)),),
            files={SOUND_FILE: encode_sound(noise(rng.getrandbits(32), 4096, 1), 44100)},
        )


def _draw_patch(rng: Random, stage: Stage, number: int, focus: Sequence[Step]) -> Patch:
    steps = [*focus, Patch.processor, rng.choice((Patch.processor, Patch.store))]
    steps += [it for it in _AT_MOST_ONCE if it not in focus and rng.random() < 0.15]
    # One at most, since the two servers combine these in ways of their own.
    if not any(it in focus for it in _STOPS) and rng.random() < 0.5:
        steps.append(rng.choice(_STOPS[:2] if Patch.restarts in focus else _STOPS))
    patch = Patch(rng, stage, number, is_alone=Patch.restarts not in focus)
    for step in rng.sample(steps, len(steps)):
        step(patch)
    return patch
