"""The tasks that make and remove a layer: the packages on top of an image.

With a shared store, no package's code may run here, since it could change other environments.
So a build from source is a task of its own, in a sandbox without the store. It leaves wheels
and a list of versions in BUILT, which the installation then takes as a stranger's.
Without the operator's leave, only what vouched.py orders is built.
"""

from __future__ import annotations

import contextlib
import glob
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, TypeVar

from . import listing, store
from .cpu_builds import CpuBuilds
from .explain import NeedsSource, explain_trouble, explain_unresolved, last_complaint
from .index import Index, project_of
from .plan import Plan
from .releases import Catalogue
from .report import Failure, say
from .tool import WHEEL_URL, Tool, Trouble, Unresolved, Wheel, Wish, write_lines
from .tree import Tree
from .vouched import WHEELS, Ordered
from .with_pip import Pip
from .with_uv import Uv

BUILT = ".built"
OWN_STORE = ".store"
ANSWER = ".answer"
# More than can download at once, so that no download waits for another wheel's bytecode.
WHEELS_AT_ONCE = 24

Result = TypeVar("Result")


class Layer:
    def __init__(self, index: Index, request: dict[str, Any]) -> None:
        self.index = index
        self.request = request
        self.front: str = request["folder"]
        shared = request["shared"]
        self.tree = Tree(self.front, shared["tree"] if shared else self.front)
        self.name = os.path.basename(self.tree.folder)
        folder = shared["store"] if shared else f"{self.front}/{OWN_STORE}"
        if not request["allow_source"]:
            # A build may have left these, and a tool in them would be run with the credentials.
            store.remove(f"{self.front}/{BUILT}")
            store.remove(f"{self.front}/{OWN_STORE}")
        self.store = store.Store(folder, self.name, request["reinstall"])
        self.cpu_builds = CpuBuilds(index, request["prefers_cpu"], self.store.silent)

    def begin(self) -> None:
        """Start afresh, whatever a killed installer or a build from source left."""
        for name in set(os.listdir(self.front)) - {BUILT, OWN_STORE, WHEELS}:
            store.remove(f"{self.front}/{name}")
        self.discard()
        os.mkdir(self.store.scratch)
        self.tree.create(inherits=self.request["base"] is not None)

    def discard(self) -> None:
        store.remove(self.store.scratch)
        if self.tree.folder != self.front:
            store.remove(self.tree.folder)

    def with_a_tool(self, work: Callable[[Tool], Result]) -> Result:
        """Do the work with uv. If that has trouble, do without what may be the cause."""
        for _ in range(2):
            indexes = self.index.indexes
            try:
                return work(
                    Uv(self.index, self.store, self.tree.python, self.request["base"] or {})
                )
            except Trouble as trouble:
                reason = last_complaint(str(trouble))
                # This fails if a needed index does not answer, and drops one that is optional.
                self.index.list_files("pip")
                if not self.cpu_builds.give_up() and self.index.indexes == indexes:
                    break
        say(progress=f"going on with pip in place of uv ({reason})")
        try:
            return work(Pip(self.index, self.store.scratch, self.tree.python))
        except Trouble as trouble:
            raise explain_trouble(str(trouble)) from None

    def build_with(self, tool: Tool) -> None:
        folder = f"{self.front}/{BUILT}"
        store.remove(folder)
        os.mkdir(folder)
        wheels = Plan(self.index, self.request, self.cpu_builds).resolve(tool, may_build=True)
        for wheel in wheels:
            if not wheel.identity:
                say(progress=f"building {wheel.name} {wheel.version}")
                tool.build(wheel, folder)
        write_lines(f"{folder}/versions", [f"{wheel.name}=={wheel.version}" for wheel in wheels])

    def request_after_build(self) -> dict[str, Any]:
        """Ask for just what the build chose. It can name no file but its own, and no URL."""
        folder = f"{self.front}/{BUILT}"
        files = glob.glob(f"{folder}/*")
        if any(os.path.realpath(path) != path for path in files):
            raise Failure("a build from source left a link in place of a wheel")
        given = [text for text in self.request["requirements"] if WHEEL_URL.search(text)]
        built = [path for path in files if re.fullmatch(r"[\w./+!-]+\.whl", path)]
        wheels = {project_of(text): text for text in given + built}
        with open(f"{folder}/versions", encoding="utf-8") as file:
            pins = re.findall(r"(?m)^[a-z\d][a-z\d-]*==[\w.+!]+$", file.read())
        requirements = [wheels.get(project_of(pin), pin) for pin in pins]
        return {
            **self.request,
            "requirements": requirements,
            "no_deps": True,
            "exclude_newer": None,
        }

    def take_spare(self, tool: Tool, pin: str) -> list[store.Part] | str:
        """Its parts, or why it cannot be had."""
        try:
            wheels = tool.resolve(Wish([pin], [], [], no_deps=True, may_build=False))
        except Unresolved as unresolved:
            catalogue = Catalogue(self.index, self.request)
            return str(explain_unresolved(str(unresolved), [pin], [], catalogue))
        return [part for wheel in wheels for part in self.store.take(wheel, tool, self.tree.claims)]

    def install_with(self, tool: Tool) -> dict[str, Any]:
        """Returns the answer for the client."""
        is_built = os.path.exists(f"{self.front}/{BUILT}")
        request = self.request_after_build() if is_built else self.request
        plan = Plan(self.index, request, self.cpu_builds)
        wheels = plan.resolve(tool, may_build=False)
        notes = plan.replacements(wheels) + plan.notes + self.cpu_builds.notes + self.index.notes
        plan.vouched.order(wheels, tool)

        def take(wheel: Wheel) -> list[store.Part]:
            return self.store.take(wheel, tool, self.tree.claims)

        with ThreadPoolExecutor(WHEELS_AT_ONCE) as pool:
            largest_first = sorted(wheels, key=lambda wheel: -wheel.size)
            taken = dict(zip(largest_first, pool.map(take, largest_first)))
            spares = list(pool.map(lambda pin: self.take_spare(tool, pin), request["spares"]))
        # From here on the tree's Python would run the packages' .pth files, so no tool is run.
        for wheel in sorted(wheels):
            for part in taken[wheel]:
                self.tree.add_package(part)
        troubles = {}
        for name, spare in zip(map(project_of, request["spares"]), spares):
            troubles[name] = spare if isinstance(spare, str) else ""
            for part in [] if isinstance(spare, str) else spare:
                self.tree.add_spare(part, name)
        return {
            "installed": {wheel.name: wheel.version for wheel in wheels},
            "spares": troubles,
            "notes": list(dict.fromkeys(notes)),
            "cpu_only": self.cpu_builds.were_chosen(wheels),
        }

    def fill(self) -> dict[str, Any]:
        self.begin()
        if not self.request["requirements"] and not self.request["spares"]:
            return {}
        try:
            return self.with_a_tool(self.install_with)
        except NeedsSource:
            if not self.request["allow_source"] or self.request["shared"]:
                raise
        self.with_a_tool(self.build_with)
        return self.with_a_tool(self.install_with)

    def install(self) -> dict[str, Any]:
        answer = self.fill()
        store.remove(self.store.scratch)
        for name in (BUILT, OWN_STORE, WHEELS):
            store.remove(f"{self.front}/{name}")
        with open(f"{self.tree.folder}/{ANSWER}", "x") as file:
            json.dump(answer, file)
        self.tree.finish()
        whole = listing.total_size(self.tree.folder)
        return {**answer, "bytes": self.tree.own_size if self.request["shared"] else whole}

    def find_again(self) -> dict[str, Any] | None:
        """On a cluster, each pod has a new front for a tree that an earlier pod may have made."""
        if not self.request["again"] or listing.read_if_intact(self.tree.folder) is None:
            return None
        with contextlib.suppress(OSError, ValueError), open(f"{self.tree.folder}/{ANSWER}") as file:
            answer = dict(json.load(file))
            self.tree.show()
            return answer
        return None


def install(index: Index, request: dict[str, Any]) -> None:
    layer = Layer(index, request)
    with layer.store.lock(layer.name):
        try:
            say(**(layer.find_again() or layer.install()))
        except Ordered:
            layer.discard()
            say(has_orders=True)
        except (Failure, OSError) as failure:
            layer.discard()
            is_built = os.path.exists(f"{layer.front}/{BUILT}")
            if not (isinstance(failure, NeedsSource) and request["allow_source"]) or is_built:
                raise
            say(needs_build=True)
        finally:
            say(store_bytes=layer.store.size())
            # What uv keeps of the indexes is not for an ordered build to read.
            if not request["allow_source"]:
                store.remove(f"{layer.front}/{OWN_STORE}")


def build_wheels(index: Index, request: dict[str, Any]) -> None:
    layer = Layer(index, request)
    layer.begin()
    layer.with_a_tool(layer.build_with)


def remove(index: Index, request: dict[str, Any]) -> None:
    """Remove a layer's tree, and the packages that no other layer has."""
    layer = Layer(index, request)
    layer.discard()
    layer.store.remove_unclaimed()
    say(store_bytes=layer.store.size())
