"""Transaction IDs, by counting steps along the lollipop of RFC 8505, section 5.2.1."""

FIRST_TID = 240
_WINDOW = 16


def next_tid(tid: int, steps: int = 1) -> int:
    for _ in range(steps):
        tid = 0 if tid in (127, 255) else tid + 1
    return tid


def is_older(first: int | None, second: int | None) -> bool:
    if first is None or second is None:
        return False
    if first < 128 <= second:
        # A counter that has restarted is the newer, unless it has only just entered the circle.
        return not is_older(second, first)
    return any(next_tid(first, steps) == second for steps in range(1, _WINDOW + 1))


def is_stale(request: int | None, held: int | None) -> bool:
    return is_older(request, held) or (request is None and held is not None)
