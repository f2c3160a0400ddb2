"""Keep a trial's cores busy, as a neighbour on a crowded machine would."""

import contextlib
from collections.abc import Iterator

from solvable.engine.container import ContainerSpec, start_container
from solvable.trial.context import Context


@contextlib.contextmanager
def contention(context: Context) -> Iterator[None]:
    """A container each, since the kernel shares a core equally between containers."""
    with contextlib.ExitStack() as neighbours:
        if context.options.conditions.contended:
            image = context.image(context.solve_place)
            for core in context.options.cores or range(context.engine.cpus):
                spec = ContainerSpec(image, cpus=1, memory_mb=64, processes=64, cores=[core])
                neighbour = neighbours.enter_context(start_container(context.engine, spec))
                neighbour.start("sh", "-c", "while :; do :; done")
        yield
