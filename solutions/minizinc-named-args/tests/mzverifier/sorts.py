"""The types that generated functions take, with values of each."""

from dataclasses import dataclass, field, replace

_WIDER_BASES = {
    "bool": ("int", "float"),
    "Colour": ("int", "float"),
    "int": ("float",),
    "tuple(int, bool)": ("tuple(float, int)",),
}


@dataclass(frozen=True)
class Sort:
    """`digest` turns a value P into an integer. In `values`, a local may hide the global `@n`."""

    base: str
    shape: str = ""
    is_var: bool = False
    is_opt: bool = False
    digest: str = field(default="P", compare=False)
    values: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        element = "var " * self.is_var + "opt " * self.is_opt + self.base
        return {"": "{}", "set": "set of {}", "array": "array[int] of {}"}[self.shape].format(
            element
        )

    def is_subtype_of(self, other: "Sort") -> bool:
        if (self.is_var and not other.is_var) or (self.is_opt and not other.is_opt):
            return False
        if other == GENERIC:
            return self.shape != "array"
        is_shaped = self.shape == other.shape or (self.shape, other.shape) == ("set", "array")
        return is_shaped and other.base in (self.base, *_WIDER_BASES.get(self.base, ()))

    @property
    def without_enum(self) -> "Sort":
        """As two declarations are compared."""
        return replace(self, base="int") if self.base == "Colour" else self

    @property
    def fixed(self) -> "Sort":
        """What all versions of a function have in common."""
        return replace(self.without_enum, is_var=False, is_opt=False)


GENERIC = Sort("$T", digest="string_length(show(P))")
INT = Sort("int", values=("1", "4", "@n", "@m", "@n + 2", "sum(i in 1..@n)(i)"))
VAR_INT = Sort("int", is_var=True, values=("@x", "y", "@x + @n", "@x * y", "abs(@x - y)"))
RECORD = Sort(
    "record(int: a, int: b)", digest="P.a + 3 * P.b", values=("(a: 1, b: @n)", "(b: 2, a: @m)")
)
COLOUR = Sort("Colour", digest="enum2int(P)", values=("Red", "Blue", "max(Colour)"))
SORTS = (
    INT,
    VAR_INT,
    RECORD,
    Sort("bool", digest="bool2int(P)", values=("true", "false", "@n > 2")),
    COLOUR,
    Sort("float", digest="round(2 * P)", values=("1.5", "@n / 2")),
    Sort("string", digest="string_length(P)", values=('"a: b"', "show(@n + 8)")),
    Sort("int", is_opt=True, digest="if occurs(P) then deopt(P) else 7 endif", values=("maybe",)),
    Sort("int", "set", digest="sum(P)", values=("{1, 3}", "2..@n", "{1, @m + 1}")),
    Sort(
        "int",
        "array",
        digest="P[1] + sum(P)",
        values=("[2, @n]", "[i * @m | i in 1..2]", "grid[2, ..]"),
    ),
    Sort("float", "array", digest="round(2 * sum(P))", values=("[0.5, @n]",)),
    Sort("tuple(int, bool)", digest="P.1 + 3 * bool2int(P.2)", values=("(@n, true)",)),
    Sort("tuple(float, int)", digest="round(2 * P.1) + P.2", values=("(0.5, @m)",)),
    Sort("bool", is_var=True, digest="bool2int(P)", values=("q", "@x < y", "q xor y = 1")),
    Sort(
        "int",
        is_var=True,
        is_opt=True,
        digest="if occurs(P) then deopt(P) else 7 endif",
        values=("perhaps",),
    ),
    Sort(
        "int",
        "array",
        is_var=True,
        digest="P[1] + sum(P)",
        values=("[@x, y]", "[@x * i | i in 1..2]"),
    ),
)
