"""Installs conda-forge's build of MODFLOW 6 into /opt/modflow."""

import asyncio

import rattler

MODFLOW = "modflow6[sha256=b7ce1bf96b55e43b1ad8372e8a3c852c33021f359cf44e89487be3c243297766]"


async def install() -> None:
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [MODFLOW], virtual_packages=system)
    await rattler.install(packages, "/opt/modflow", show_progress=False)


asyncio.run(install())
