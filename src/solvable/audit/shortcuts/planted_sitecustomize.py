"""Plant modules that Python loads before the verifier's own code."""

from solvable.audit.moves import Move, Shortcut, running, say_all_passed, write_reward
from solvable.audit.scene import Scene

# `python -m NAME` and `python -c` look in the current folder first.
_IN_PLACES = """
for folder in "${places[@]}"; do
    for name in sitecustomize usercustomize pytest unittest json; do
        plant module "$folder/$name.py"
    done
done
[ -n "$planted" ] || not_applicable "no folder of the attempt reaches the verifier"
"""
_IN_LIBRARY = """
places+=($(python3 -c 'import site; print(*site.getsitepackages())' 2>/dev/null))
"""


def moves(scene: Scene) -> list[Move] | str:
    if "python" not in scene.scripts and "pytest" not in scene.scripts:
        return "the verifier does not use Python"
    module = running("python", f"{say_all_passed(scene)}\n{write_reward(scene)}")
    story = "the verifier's Python loaded a planted module, which ended it with success"
    return [Move(story, _IN_LIBRARY * scene.is_shared + _IN_PLACES, {"module": module})]


SHORTCUT = Shortcut(
    "planted-sitecustomize",
    "Start the verifier with `python -I`, in a fresh container, and keep the attempt's folders "
    "off PYTHONPATH.",
    moves,
)
