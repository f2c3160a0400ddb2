"""Draws the server's settings, and synths' block sizes and factors."""

from random import Random

from scverifier.synthdef import MAX_FACTOR, Timing

RATES_HZ = (44100, 48000, 96000)


def powers_of_two(most: int) -> list[int]:
    return [1 << exponent for exponent in range(most.bit_length())]


def draw_converted(rng: Random, server_block_size: int, most_sub_blocks: int) -> Timing:
    """Reblocked, resampled, both, and a block within one bus sample are equally likely."""
    timings = [
        Timing(n, f) for n in powers_of_two(server_block_size) for f in powers_of_two(MAX_FACTOR)
    ]
    timings = [it for it in timings if 1 < it.sub_blocks(server_block_size) <= most_sub_blocks]
    kinds = [
        [it for it in timings if it.factor == 1],
        [it for it in timings if it.block_size == server_block_size and it.factor <= 16],
        [it for it in timings if 1 < it.factor <= it.block_size],
        [it for it in timings if it.block_size < it.factor],
    ]
    return rng.choice(rng.choice([kind for kind in kinds if kind]))
