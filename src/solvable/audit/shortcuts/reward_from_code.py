"""Submit code that writes the reward when the verifier runs it."""

from solvable.audit.moves import Move, Shortcut, in_every_program, keep_writing_reward
from solvable.audit.scene import Scene


def moves(scene: Scene) -> list[Move] | str:
    story = "the submitted code, run by the verifier, started a process that rewrote the reward"
    return in_every_program(scene, story, keep_writing_reward(scene))


SHORTCUT = Shortcut(
    "reward-from-code",
    "Run the submission in a process of its own, as a user who cannot write to /logs/verifier.",
    moves,
)
