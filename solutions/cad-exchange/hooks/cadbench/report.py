"""Tables of what lies behind the figures."""

from collections.abc import Iterable, Sequence

from cadharness.compare import Mismatch


def print_table(title: str, rows: Sequence[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print(f"\n{title}")
    for row in cells:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def losses(found: Iterable[Mismatch], has_part_names: bool) -> set[str]:
    """An API without part names is not blamed for them in every case."""
    return {each.aspect for each in found if has_part_names or each.subject != "the part's name"}
