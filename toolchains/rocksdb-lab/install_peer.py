"""Installs conda-forge's build of RocksDB 11.8.1 into /opt/peer."""

import asyncio

import rattler

PEER = "rocksdb[sha256=00c1c04f682a110b5be390e407f855a08104dc24645c69c52114fdcd6ee58489]"


async def install() -> None:
    packages = await rattler.solve(
        ["conda-forge"], [PEER], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, "/opt/peer", show_progress=False)


asyncio.run(install())
