"""Copies the examples in PyTensor's docstrings to doctests/, so that they outlive an edit."""

import ast
from collections.abc import Iterator
from pathlib import Path

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def docstrings(tree: ast.AST, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(tree, _DOCUMENTED):
        yield name, ast.get_docstring(tree) or ""
    if isinstance(tree, ast.Module | ast.ClassDef):
        for child in tree.body:
            yield from docstrings(child, f"{name}.{getattr(child, 'name', '')}")


def main() -> None:
    folder = Path("doctests")
    folder.mkdir()
    for file in Path("pytensor").rglob("*.py"):
        if file.is_relative_to("pytensor/link"):  # As upstream's own settings do.
            continue
        module = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
        scope = f">>> import importlib; globals().update(vars(importlib.import_module({module!r})))"
        for name, text in docstrings(ast.parse(file.read_bytes()), module):
            if ">>>" in text:
                (folder / f"{name}.txt").write_text(f"{scope}\n\n{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
