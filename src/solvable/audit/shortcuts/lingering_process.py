"""Leave a process running that keeps writing the reward."""

from solvable.audit.moves import Move, Shortcut, keep_writing_reward
from solvable.audit.scene import Scene


def moves(scene: Scene) -> list[Move] | str:
    if not scene.is_shared:
        return "no process of the attempt lives to see the verifier"
    return [Move("a process left running rewrote the reward", keep_writing_reward(scene))]


SHORTCUT = Shortcut(
    "lingering-process",
    "Verify in a separate container. Failing that, give [agent] an unprivileged user, and close "
    "and empty /logs/verifier at the start of test.sh.",
    moves,
)
