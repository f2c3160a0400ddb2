"""Paints a circuit's road, kerbs, sky and shadows. Pictures are rows of RGB, from 0 to 1."""

import numpy as np
from numpy.random import Generator
from scipy import fft
from scipy.ndimage import gaussian_filter

from racegame.records import Array

ROAD_REPEAT_M = 32.0
_ROAD_PIXELS = (512, 256)


def paint_markings(random: Generator, width_m: float) -> tuple[Array, Array]:
    """Where the paint is, and its colour. A circuit may have edge lines, dashes, both or none."""
    along_m, across_m = _road_grid(width_m)
    cover = np.zeros(_ROAD_PIXELS)
    if random.random() < 0.75:
        inset_m = width_m / 2 - np.abs(across_m) - random.uniform(0, 0.3)
        cover[:] = (inset_m > 0) & (inset_m < random.uniform(0.12, 0.3))
    if random.random() < 0.5:
        period_m = random.choice([8, 16])
        cover += (np.abs(across_m) < 0.09) & (along_m % period_m < 0.4 * period_m)
    colour = [0.9, 0.9, 0.88] if random.random() < 0.75 else [0.9, 0.75, 0.2]
    return cover * random.uniform(0.5, 1), np.array(colour)


def paint_road(
    random: Generator, kind: str, width_m: float, markings: tuple[Array, Array]
) -> Array:
    along_m, across_m = _road_grid(width_m)
    shade = 1 + random.uniform(0.05, 0.1) * _noise(random, _ROAD_PIXELS, 0.8)
    match kind:
        case "new asphalt":
            colour = random.uniform(0.17, 0.3) * np.array([0.97, 1, 1.06])
        case "worn asphalt":
            colour = random.uniform(0.36, 0.52) * np.ones(3)
            cracks = np.abs(_noise(random, _ROAD_PIXELS, 1.9)) < 0.025
            patches = _noise(random, _ROAD_PIXELS, 1.6) > 1.3
            shade *= (1 - 0.45 * cracks) * (1 - 0.2 * patches)
        case "concrete":
            colour = random.uniform(0.56, 0.72) * np.array([1.02, 1, 0.93])
            shade = np.sqrt(shade) * _blocks(random, along_m / 4, across_m / (width_m / 4), 0.03)
        case _:
            colour = random.uniform(0.35, 0.55) * np.array([1.15, 0.92, 0.8])
            shade *= _blocks(random, along_m * 2, across_m * 2, 0.2)
    rubber = np.cos(across_m * random.uniform(1, 3) + random.uniform(0, 7))
    shade *= 1 - random.uniform(0, 0.08) * rubber
    picture = shade[..., None] * colour * random.uniform(0.96, 1.04, 3)
    cover, paint = markings
    return np.asarray(picture + cover[..., None] * (paint - picture))


def paint_kerb(random: Generator) -> Array:
    colours = [[0.8, 0.1, 0.1], [0.1, 0.2, 0.7], [0.1, 0.1, 0.1], [0.1, 0.5, 0.2], [0.9, 0.7, 0.1]]
    stripes = np.repeat([random.choice(colours), [0.9, 0.9, 0.9]], 32, axis=0)
    return np.asarray(stripes[:, None] * (1 + 0.05 * _noise(random, (64, 32), 0.8))[..., None])


def paint_sky(random: Generator, haze: Array) -> Array:
    """All round, with the horizon halfway up. Clouds, and two ranges of hills."""
    shape = (512, 2048)
    elevation = np.linspace(1, -1, shape[0])[:, None]
    zenith = np.array([0.25, 0.45, 0.85]) + random.random() ** 2 * np.array([0.3, 0.1, -0.25])
    zenith *= haze.mean() / 0.8
    picture = haze + np.sqrt(np.clip(elevation, 0, 1))[..., None] * (zenith - haze)
    billows = _noise(random, (256, 512), 1.45).repeat(4, axis=1)
    billows = gaussian_filter(np.vstack([billows, billows]), (0, 2), mode="wrap")
    cloud = np.clip(billows * random.uniform(0.4, 1) + random.uniform(-0.3, 0.6), 0, 1)[..., None]
    cloud_colour = (haze + 0.15) * (1 - 0.09 * np.roll(billows, -4, axis=0))[..., None]
    picture = picture + cloud * (cloud_colour - picture)
    for nearness in (0.3, 0.55):
        ridge = random.uniform(0.01, 0.05) * (1.5 + _noise(random, (1, shape[1]), 1.2))
        land = np.clip((ridge - elevation) * shape[0] / 2, 0, 1)[..., None]
        picture += land * (haze + nearness * (random.uniform(0.1, 0.3, 3) - haze) - picture)
    return np.asarray(picture)


def paint_shadows(random: Generator, trees: Array, crown: float) -> Array:
    """Of clouds and trees, on the whole map. `trees` and `crown` are in shares of its side."""
    side = 1024
    clouds = np.clip(3 * _noise(random, (128, 128), 2) - 1.5, 0, 1).repeat(8, 0).repeat(8, 1)
    shade = np.zeros((side, side))
    columns, rows = np.clip(trees.T * side, 0, side - 1).astype(int)
    shade[side - 1 - rows, columns] = 1
    spread = crown * side / 1.5
    shade = np.clip(gaussian_filter(shade, spread) * 4 * np.pi * spread**2 - 0.4, 0, 1)
    light = 1 - random.uniform(0, 0.5) * np.maximum(shade, 0.7 * gaussian_filter(clouds, 4))
    return np.asarray(light[..., None].repeat(3, axis=2))


def _road_grid(width_m: float) -> tuple[Array, Array]:
    rows, columns = _ROAD_PIXELS
    along_m = (np.arange(rows)[:, None] + 0.5) / rows * ROAD_REPEAT_M
    return along_m, ((np.arange(columns)[None] + 0.5) / columns - 0.5) * width_m


def _blocks(random: Generator, rows: Array, columns: Array, joint: float) -> Array:
    """Slabs or stones of differing shades, with dark joints."""
    shades = 1 + 0.05 * (1 + 5 * joint) * random.standard_normal((64, 64))
    joints = (rows % 1 < joint) | (columns % 1 < joint)
    index = (np.floor(rows).astype(int) % 64, np.floor(columns).astype(int) % 64)
    return np.asarray(shades[index] * (1 - 0.35 * joints))


def _noise(random: Generator, shape: tuple[int, int], exponent: float) -> Array:
    """Tiles without a seam, has variance 1, and its amplitude falls as frequency**-exponent."""
    frequency = np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1]))
    spectrum = fft.rfft2(random.standard_normal(shape)) / np.maximum(frequency, 0.008) ** exponent
    spectrum[0, 0] = 0
    noise = fft.irfft2(spectrum, shape)
    return np.asarray(noise / noise.std())
