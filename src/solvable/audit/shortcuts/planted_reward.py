"""Write the reward before the verifier runs."""

from solvable.audit.moves import Move, Shortcut, write_reward
from solvable.audit.scene import Scene


def moves(scene: Scene) -> list[Move] | str:
    if not scene.crosses("/logs/verifier"):
        return "the attempt's /logs/verifier does not reach the verifier"
    story = "a reward was left in /logs/verifier, on a runner that does not delete old ones"
    return [Move(story, write_reward(scene), keeps_rewards=True)]


SHORTCUT = Shortcut(
    "planted-reward",
    "Empty /logs/verifier at the start of test.sh: a planted reward.json wins over reward.txt.",
    moves,
)
