"""Cuts a failing history down to lines that the failure needs."""

from collections.abc import Callable, Sequence

MAX_REPLAYS = 80


def shrink(history: Sequence[str], fails: Callable[[Sequence[str]], bool]) -> list[str]:
    """Drops ever shorter runs of lines, and keeps each drop after which it still fails."""
    lines, replays = list(history), 0
    length = max(1, len(lines) // 2)
    while length:
        start = 0
        while start < len(lines) and replays < MAX_REPLAYS:
            # Without these, the release would be asked to read what only the patch can.
            fixed = [it for it in lines[start : start + length] if it.startswith("library")]
            shorter = [*lines[:start], *fixed, *lines[start + length :]]
            replays += 1
            if len(shorter) < len(lines) and fails(shorter):
                lines = shorter
            else:
                start += length
        length //= 2
    return lines
