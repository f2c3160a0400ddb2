"""The constructs that generated programs are made of.

A template is Haxe with holes. `%a` is a fresh name. `[[KIND POSITION OPTIONS]]` is an `int`, a
`bool`, a `block` of statements or an `exit`. Its options change what the code in it can use:

- `var=a`, `val=a`: the Int variable `%a`, to assign or only to read;
- `loop`: break and continue; `sealed`: no jump at all;
- `function`, `coroutine`: the body of a closure of that kind.

`[[var]]` and `[[val]]` name a variable, `[[digit]]` is one, `[[site]]` numbers a log line, and
`[[pause]]` numbers a suspension. A form with `[[pause]]` or `[[method]]` needs a coroutine.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    construct: str
    template: str

    @property
    def suspends(self) -> bool:
        return any(mark in self.template for mark in ("[[pause]]", "[[method]]", "drain()"))


def read_forms(text: str) -> dict[tuple[str, str], list[Form]]:
    """Forms by topic and kind, from `= TOPIC KIND` headings and `CONSTRUCT: TEMPLATE` lines.

    An indented line continues the one before it, and `#` starts a comment.
    """
    forms: dict[tuple[str, str], list[Form]] = {}
    section: list[Form] = []
    for line in text.replace("\n    ", " ").splitlines():
        if line.startswith("= "):
            _, topic, kind = line.split()
            section = forms.setdefault((topic, kind), [])
        elif line and not line.startswith("#"):
            section.append(Form(*line.split(": ", 1)))
    return forms
