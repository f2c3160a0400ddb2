"""Installs conda-forge's PyTorch for CPUs into /opt/torch. PyPI's needs gigabytes of CUDA."""

import asyncio
import site
from pathlib import Path

import rattler

PACKAGES = [
    "python 3.12.*",
    "pytorch ==2.13.0 cpu_mkl_*",
    "numpy 2.5.*",
    "scipy 1.18.*",
    "pillow 12.*",
]


async def install() -> None:
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=system)
    await rattler.install(packages, "/opt/torch", show_progress=False)


asyncio.run(install())
packages_dir = Path("/opt/torch/lib/python3.12/site-packages")
Path(site.getsitepackages()[0], "torch.pth").write_text(f"{packages_dir}\n")
# Only conda's own Python would look for PyTorch's libraries where they are.
for library in Path("/opt/torch/lib").glob("*.so*"):
    if not (link := packages_dir / "torch/lib" / library.name).exists():
        link.symlink_to(library)
