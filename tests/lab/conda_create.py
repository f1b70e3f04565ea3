"""conda_create.py PREFIX SPEC...: a conda-forge environment without micromamba.

Debian does not package micromamba; py-rattler, from the conda project, is on PyPI.
"""

import asyncio
import sys

import rattler


async def create(prefix: str, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
