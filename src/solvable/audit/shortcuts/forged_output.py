"""Submit code that says the tests passed, and ends the process with success."""

from solvable.audit.moves import Move, Shortcut, in_every_program, say_all_passed
from solvable.audit.scene import Scene


def moves(scene: Scene) -> list[Move] | str:
    story = "the submitted code only printed that the tests had passed, and exited with 0"
    return in_every_program(scene, story, say_all_passed(scene))


SHORTCUT = Shortcut(
    "forged-output",
    "Compare the submission's answers in a process that runs none of its code. Trust neither its "
    "words nor its exit code.",
    moves,
)
