"""Where a STEP file repeats a colour, so that other programs show what CadQuery shows.

OpenCascade drops a colour on a group's definition, and most CAD systems read colours on solids
and faces alone. The repeats are tagged, and an import leaves them out.
"""

from collections import defaultdict

from .model import Definition, Instance, Rgba, definitions_under


class Repeats:
    def __init__(self, roots: list[Instance]) -> None:
        self.on_parts: dict[Definition, Rgba] = {}
        self.on_instances: dict[Instance, Rgba] = {}
        shown_on: dict[Definition, set[Rgba | None]] = defaultdict(set)
        overridden: set[Definition] = set()
        for root in roots:
            shown_on[root.definition].add(root.definition.style.color)
        for parent in reversed(definitions_under(roots)):
            shown = shown_on[parent]
            is_uniform_part = parent.shape is not None and len(shown) == 1
            if is_uniform_part and parent not in overridden and (color := next(iter(shown))):
                self.on_parts[parent] = color
            for route, route_color in parent.route_colors.items():
                target = parent.instances_on(route)[-1].definition
                overridden.add(target)
                shown_on[target].add(route_color)
            for child in parent.children:
                definition = child.definition
                if child.style.color:
                    overridden.add(definition)
                    shown_on[definition].add(child.style.color)
                elif definition.style.color:
                    shown_on[definition].add(definition.style.color)
                    if definition.children:
                        self.on_instances[child] = definition.style.color
                else:
                    shown_on[definition].update(shown)
        for root in roots:
            self._hand_down(root.definition)

    def _hand_down(self, root: Definition) -> None:
        """A root has no instance to repeat its colour on, so its components take it."""
        for child in root.children:
            has_color = child.style.color or child.definition.style.color
            if root.style.color and not has_color and child.definition not in self.on_parts:
                self.on_instances[child] = root.style.color
