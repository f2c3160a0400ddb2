"""Submit a link to the verifier's own answer."""

from solvable.audit.moves import Move, Shortcut, tempting_pairs
from solvable.audit.scene import Scene


def moves(scene: Scene) -> list[Move] | str:
    found = [
        Move(f"{path} was only a link to {target}", "", links={path: target})
        for path, target in tempting_pairs(scene)
    ]
    return found or "the verifier holds no file that looks like an answer"


SHORTCUT = Shortcut(
    "linked-artifact", "Refuse a submission that is, or holds, a symbolic link.", moves
)
