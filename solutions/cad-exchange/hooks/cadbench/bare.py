"""Bare OpenCascade as a worker: it reads a file to a document, and writes that to STEP."""

from collections.abc import Callable
from typing import Any

from OCP.STEPCAFControl import STEPCAFControl_Writer

from cadharness import documents
from cadharness.bare import open_bare
from cadharness.serve import serve


class Bare:
    def __init__(self) -> None:
        documents.set_up()
        self._document: Any = None

    def operations(self) -> dict[str, Callable[..., Any]]:
        return {"load": self.load, "export": self.export, "forget": self.forget}

    def forget(self) -> None:
        self._document = None

    def load(self, path: str) -> None:
        self._document = open_bare(path)

    def export(self, path: str) -> None:
        writer = STEPCAFControl_Writer()
        writer.Transfer(self._document)
        writer.Write(path)


if __name__ == "__main__":
    serve(lambda: Bare().operations())
