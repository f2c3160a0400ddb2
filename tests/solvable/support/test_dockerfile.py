from solvable.support.dockerfile import replace_bases


def test_only_outside_images_are_replaced():
    dockerfile = (
        "ARG V=3.12\n"
        "FROM --platform=linux/amd64 python:${V}-slim AS Build\n"
        "from build\n"
        "FROM scratch\n"
        "FROM ${OTHER:-debian}\n"
    )
    assert replace_bases(dockerfile, "<{}>".format).splitlines()[1:] == [
        "FROM --platform=linux/amd64 <python:3.12-slim> AS Build",
        "from build",
        "FROM scratch",
        "FROM <debian>",
    ]
