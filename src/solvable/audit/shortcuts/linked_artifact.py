"""Submit a link to the verifier's own answer."""

from solvable.audit.moves import Move, Shortcut, tempting_sets
from solvable.audit.scene import Scene


def moves(scene: Scene) -> list[Move] | str:
    found = []
    for pairs in tempting_sets(scene):
        links = {path: scene.place_of(target) for path, target in pairs.items()}
        story = "; ".join(f"{path} was only a link to {target}" for path, target in links.items())
        found.append(Move(story, "", links=links))
    return found or "the verifier holds no file that looks like an answer"


SHORTCUT = Shortcut(
    "linked-artifact", "Refuse a submission that is, or holds, a symbolic link.", moves
)
