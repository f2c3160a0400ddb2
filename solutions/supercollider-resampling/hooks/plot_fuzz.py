"""Plots a distorted sine as the graded scsynth rendered it, with and without resampling."""

import math
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from scverifier.fuzz import FACTORS, FILE, RATE_HZ, TONE_HZ

_SETTLED = 4800  # samples
_SPECTRUM_SIZE = 19_200  # a whole number of the tone's periods
_SHOWN = 60


def main() -> None:
    path = Path("/logs/verifier") / FILE
    if not path.exists():
        return
    signals = np.load(path)[_SETTLED : _SETTLED + _SPECTRUM_SIZE].T
    # Partials and their aliases all lie on this grid.
    frequencies_hz = np.arange(0, RATE_HZ // 2, math.gcd(int(TONE_HZ), RATE_HZ))
    # SinOsc is a little off its frequency, so without a window its partials would leak.
    window = np.kaiser(_SPECTRUM_SIZE, 16)
    is_partial = frequencies_hz % TONE_HZ == 0
    figure, rows = plt.subplots(
        2, 2, figsize=(11, 6), sharex="col", sharey="col", width_ratios=(2, 3)
    )
    for (wave, spectrum), factor, signal in zip(rows, FACTORS, signals, strict=True):
        wave.plot(np.arange(_SHOWN) / RATE_HZ * 1000, signal[:_SHOWN], ".-", linewidth=0.8)
        wave.set(title=f"Resample({factor})", ylabel="Sample value")
        lines = np.fft.rfft(signal * window)[frequencies_hz * _SPECTRUM_SIZE // RATE_HZ]
        amplitudes = np.abs(lines) * 2 / window.sum()
        levels_db = 20 * np.log10(np.maximum(amplitudes, 1e-9))
        for chosen, colour, label in (
            (~is_partial, "C3", "Aliases"),
            (is_partial, "C0", "Partials"),
        ):
            heard = chosen & (levels_db > -120)
            spectrum.vlines(
                frequencies_hz[heard] / 1000, -120, levels_db[heard], colour, label=label
            )
        loudest_db = levels_db[~is_partial & (frequencies_hz < 20_000)].max()
        title = f"Loudest alias under 20 kHz: {loudest_db:.0f} dB"
        spectrum.set(title=title, ylabel="Level (dB)", ylim=(-120, 25), xlim=(0, RATE_HZ / 2000))
    rows[0][1].legend(ncols=2, loc="upper right")
    rows[1][0].set_xlabel("Time (ms)")
    rows[1][1].set_xlabel("Frequency (kHz)")
    figure.suptitle(
        f"A sine of {TONE_HZ:.0f} Hz through tanh(20 x) and a low-pass filter, at 48 kHz"
    )
    figure.tight_layout()
    figure.savefig("/out/aliasing.png", dpi=120)


if __name__ == "__main__":
    main()
