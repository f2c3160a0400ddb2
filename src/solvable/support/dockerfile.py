"""Read and replace the images that a Dockerfile starts from."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

_DEFAULT_REGISTRY = "docker.io"
_FROM = re.compile(
    r"^(?P<head>[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*)(?P<image>\S+)"
    r"(?P<tail>(?:[ \t]+AS[ \t]+(?P<stage>\S+))?[ \t\r]*)$",
    re.IGNORECASE | re.MULTILINE,
)
_ARG = re.compile(r"""^[ \t]*ARG[ \t]+(\w+)=["']?([^\s"']*)""", re.IGNORECASE | re.MULTILINE)
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}|\$(\w+)")


def replace_bases(dockerfile: str, replace: Callable[[str], str]) -> str:
    """Pass the image of each FROM through `replace`, except `scratch` and earlier stages."""
    first = _FROM.search(dockerfile)
    defaults = dict(_ARG.findall(dockerfile[: first.start() if first else 0]))
    stages = {"scratch"}

    def rewrite(line: re.Match[str]) -> str:
        image = _VARIABLE.sub(lambda v: defaults.get(v[1] or v[3]) or v[2] or "", line["image"])
        if image.lower() not in stages:
            image = replace(image)
        if line["stage"]:
            stages.add(line["stage"].lower())
        return f"{line['head']}{image}{line['tail']}"

    return _FROM.sub(rewrite, dockerfile)


def qualified(image: str) -> str:
    """With the registry and the tag that Docker takes for granted."""
    name, at, digest = image.partition("@")
    registry, slash, path = name.partition("/")
    if not slash or not (registry == "localhost" or "." in registry or ":" in registry):
        registry, path = _DEFAULT_REGISTRY, name
    if registry == _DEFAULT_REGISTRY and "/" not in path:
        path = f"library/{path}"
    return f"{registry}/{path}{'' if at or ':' in path else ':latest'}{at}{digest}"


def replacement(image: str, bases: Mapping[str, str]) -> str | None:
    """What `bases` gives for `image`, however either is spelt. A name comes before a pattern."""
    spellings = (qualified(image), qualified(image.partition("@")[0]))
    for old in sorted(bases, key=lambda old: "*" in old):
        pattern = qualified(old).removesuffix(":latest") if old.endswith("*") else qualified(old)
        if any(fnmatchcase(spelling, pattern) for spelling in spellings):
            return bases[old]
    return None
