"""Saves a race with its frames and true states, and replays one as a film."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from PIL import Image, ImageDraw

from racegame.race import Race
from racegame.records import FRAME_S, Frame


@dataclass(frozen=True)
class Recording:
    race: Race
    frames: list[Frame]

    def save(self, path: Path) -> None:
        """As NumPy's .npz. Frame i shows state i; the last state has no frame."""
        road = self.race.road
        with (partial := path.with_suffix(".partial")).open("wb") as file:
            frames, states = np.array(self.frames), self.race.states
            np.savez(file, frames=frames, states=states, road=road.points, length_m=road.length_m)
        partial.replace(path)


def replay(recording: Path, film: Path, step: int) -> None:
    """Every `step`-th frame, with the true speed and the controls written on it."""
    try:
        with np.load(recording) as saved:
            frames, states = saved["frames"][::step], saved["states"][::step]
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise ValueError(f"{recording} is no recording; make one with `race --record`") from None
    pictures = [Image.fromarray(frame) for frame in frames]
    for picture, state in zip(pictures, states, strict=False):
        caption = (
            "{time_s:.2f} s  {forward_m_s:.0f} m/s  gear {gear:.0f}\n"
            "steer {steer:+.2f}  throttle {throttle:.2f}  brake {brake:.2f}"
        ).format_map({name: state[name] for name in states.dtype.names})
        ImageDraw.Draw(picture).text((4, 2), caption, "white", stroke_width=1, stroke_fill="black")
    duration_ms = round(1000 * FRAME_S * step)
    pictures[0].save(film, save_all=True, append_images=pictures[1:], duration=duration_ms)
