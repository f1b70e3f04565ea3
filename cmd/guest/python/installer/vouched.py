"""Packages that are published only as source, and that frameworks.conf vouches for.

No package's code may run in the installer, so it cannot learn what such a release depends on.
It offers the resolver an empty wheel in the release's place. If that wheel is chosen, it writes
an order: the source and the build's tools. offline_build.py fills the order in another sandbox.
The installer then starts again, and offers the real wheel.
"""

from __future__ import annotations

import glob
import hashlib
import importlib
import io
import json
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from _repro_frameworks import PROJECTS

from . import package, store
from .image import write_page, write_stand_in
from .index import File, Index, normalise, project_of
from .releases import PYTHON, Catalogue
from .report import Failure, say
from .tool import Tool, Unresolved, Wheel, Wish

# In the layer's folder. A build can write anything there.
ORDERS = ".orders"
WHEELS = ".wheels"

# For a source that names no tools. Such a source is old, and later tools refuse many of those.
USUAL_BUILD_SYSTEM = {
    "requires": [
        'setuptools<66; python_version < "3.12"',
        "setuptools<80",
        "setuptools-scm<8",
        "wheel<0.39",
    ],
    "build-backend": "setuptools.build_meta:__legacy__",
}


class Ordered(Exception):
    """The installation can go on once the orders have been built."""


def vouched_names(request: dict[str, Any]) -> set[str]:
    """What may be built unasked. The operator's leave covers all, and takes another way."""
    if request["allow_source"] or not request["builds_apart"]:
        return set()
    return {name for project in PROJECTS for name in project.get("source-only", "").split()}


def read_pyproject(name: str, content: bytes) -> str:
    """The pyproject.toml of a source archive, or "". Nothing is unpacked."""
    wanted = re.compile(r"[^/]+/pyproject\.toml")
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as zipped:
            paths = list(filter(wanted.fullmatch, zipped.namelist()))
            return zipped.read(paths[0]).decode() if paths else ""
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            file = member.isfile() and wanted.fullmatch(member.name) and archive.extractfile(member)
            if file:
                return file.read().decode()
    return ""


def build_system_of(name: str, content: bytes) -> dict[str, Any]:
    """The [build-system] table of a source archive. Call find_pip() first."""
    try:
        text = read_pyproject(name, content)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError):
        raise Failure(f"{name} on the index is not a whole archive") from None
    declared = importlib.import_module("pip._vendor.tomli").loads(text).get("build-system", {})
    system = {**USUAL_BUILD_SYSTEM, **declared}
    if any(re.search(r"^\W|[@/\n]", tool) for tool in system["requires"]):
        raise Failure(f"{name} asks for a build tool that is not a package of the index")
    return system


class Vouched:
    def __init__(self, index: Index, request: dict[str, Any]) -> None:
        self.index = index
        self.request = request
        self.names = vouched_names(request)
        self.page = ""  # lists the offers, once they have been made
        self.offers = tempfile.mkdtemp(dir="/tmp")
        self.sources: dict[tuple[str, Any], File] = {}  # of the empty wheels, by name and version

    def links(self) -> list[str]:
        """For a wish."""
        return [self.page] if self.page else []

    def built(self, name: str) -> list[str]:
        """The project's wheels from earlier orders. They are a stranger's files."""
        paths = glob.glob(f"{self.request['folder']}/{WHEELS}/*-*-*-*-*.whl")
        if any(os.path.realpath(path) != path or not os.path.isfile(path) for path in paths):
            raise Failure("a build from source left a link in place of a wheel")
        return [path for path in paths if project_of(path) == name]

    def offer_project(self, name: str) -> None:
        catalogue = Catalogue(self.index, self.request)
        files = self.index.files(name)
        built = [os.path.basename(shutil.copy(path, self.offers)) for path in self.built(name)]
        at_hand = [file.version for file in files if file.is_wheel]
        at_hand += [File(wheel, "").version for wheel in built]
        at_hand.append((self.request["base"] or {}).get(name, ""))
        needless = {None, *map(catalogue.parse, at_hand)}
        for file in files:
            version = catalogue.parse(file.version)
            if version in needless or file.yanked:
                continue
            if catalogue.allows(file.requires_python, PYTHON):
                self.sources[name, version] = file
                write_stand_in(self.offers, name, str(version), [])

    def offer(self) -> None:
        """Offer all at once: a resolver that lacks one would quietly take an older release."""
        if self.page or not self.names:
            return
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self.offer_project, self.names))
        self.page = write_page(self.offers)

    def offer_for(self, projects: set[str]) -> None:
        """Offer if one of those is vouched for, or vouches. Other installs are spared the time."""
        vouching = {project["package"] for project in PROJECTS if "source-only" in project}
        if projects & (self.names | vouching):
            self.offer()

    def offer_missed(self, unresolved: Unresolved) -> bool:
        """Offer if the tool complained of one. Returns whether another attempt may do better."""
        if self.page:
            return False
        self.offer_for(set(map(normalise, re.findall(r"[\w.-]*\w", str(unresolved)))))
        return bool(self.page)

    def notes(self, wheels: list[Wheel]) -> list[str]:
        built = sorted(wheel.name for wheel in wheels if self.offers in wheel.source)
        if not built:
            return []
        return [f"built from source, as frameworks.conf allows: {', '.join(built)}"]

    def download(self, source: File) -> bytes:
        say(progress=f"downloading {source.name}")
        found = self.index.get(source.url)
        if not found:
            raise Failure(f"the index lists {source.name}, but does not have it")
        if source.sha256 and hashlib.sha256(found[0]).hexdigest() != source.sha256:
            raise Failure(f"{source.name} does not have the hash that the index gives")
        return found[0]

    def write_order(self, folder: str, wheel: Wheel, source: File, tool: Tool) -> None:
        content = self.download(source)
        system = build_system_of(source.name, content)
        try:
            tools = tool.resolve(Wish(system["requires"], [], [], no_deps=False, may_build=False))
        except Unresolved:
            raise Failure(
                f"the index lacks a wheel of a tool that builds {source.name}: "
                + ", ".join(map(project_of, system["requires"]))
            ) from None
        os.makedirs(f"{folder}/tools")
        for each in tools:
            os.mkdir(f"{folder}/tools/{each.name}")
            tool.unpack(each, f"{folder}/prefix")
            package.arrange(f"{folder}/prefix", f"{folder}/tools/{each.name}")
        archive = "source.zip" if source.name.endswith(".zip") else "source.tar"
        with open(f"{folder}/{archive}", "xb") as copy:
            copy.write(content)
        with open(f"{folder}/order.json", "x") as file:
            order = {"name": wheel.name, "version": wheel.version, "archive": archive}
            json.dump({**system, **order}, file)

    def order(self, wheels: list[Wheel], tool: Tool) -> None:
        """Raises Ordered if any of the wheels is an empty one."""
        front = self.request["folder"]
        lacking = {}
        for wheel in wheels:
            if self.offers in wheel.source:
                lacking[wheel] = self.sources.get((wheel.name, Catalogue.parse(wheel.version)))
        if not any(lacking.values()):
            return
        store.remove(f"{front}/{ORDERS}")  # of an attempt with the other tool
        for wheel, source in lacking.items():
            if source:
                self.write_order(f"{front}/{ORDERS}/{wheel.name}", wheel, source, tool)
        if os.path.islink(f"{front}/{WHEELS}"):
            store.remove(f"{front}/{WHEELS}")
        os.makedirs(f"{front}/{WHEELS}", exist_ok=True)
        # Where the engine remaps users, a sandbox with no network has another user.
        os.chmod(f"{front}/{WHEELS}", 0o777)
        raise Ordered()
