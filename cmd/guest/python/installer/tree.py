"""An environment's files: a virtual environment over the image's packages, made of hard links.

Hard links do not cross mounts. So with a shared store the tree is a folder in the store's mount,
and the environment's own folder has only a symbolic link for each name at the top of the tree.
"""

from __future__ import annotations

import glob
import os
import re
import shutil
import sysconfig
import venv

from . import listing
from .image import package_folders
from .package import DATA, SITE
from .store import Part, link, remove

CLAIMS = ".claims"


class Tree:
    def __init__(self, front: str, folder: str) -> None:
        """Scripts see the tree at `front`. Its files are in `folder`, which may be the same."""
        self.front = front
        self.folder = folder
        self.python = f"{front}/bin/python"
        self.claims = f"{folder}/{CLAIMS}"
        self.entries: dict[str, listing.Entry] = {}
        self.own_size = 0

    def create(self, inherits: bool) -> None:
        """With no packages yet, so that its Python runs no code but the image's."""
        venv.EnvBuilder(symlinks=True).create(self.front)
        self.site = os.path.relpath(
            glob.glob(f"{self.front}/lib/python*/site-packages")[0], self.front
        )
        if inherits:
            self.inherit_packages()
            self.adopt_commands()
        names = [name for name in os.listdir(self.front) if not name.startswith(".")]
        os.makedirs(self.claims)
        for name in names if self.folder != self.front else ():
            shutil.move(f"{self.front}/{name}", f"{self.folder}/{name}")
        for entry in listing.survey(self.folder):
            if not entry.path.startswith("."):
                self.entries[entry.path] = entry
                self.own_size += entry.size
        self.show()

    def inherit_packages(self) -> None:
        """Not system_site_packages, which would pass over an image's own virtual environment."""
        with open(f"{self.front}/{self.site}/_image.pth", "w") as file:
            file.writelines(
                f"import site; site.addsitedir({path!r})\n" for path in package_folders()
            )

    def adopt_commands(self) -> None:
        """The image's pytest or a launcher would start the image's Python, and miss this layer."""
        for path in glob.glob(f"{sysconfig.get_path('scripts')}/*"):
            copy = f"{self.front}/bin/{os.path.basename(path)}"
            if os.path.lexists(copy) or not os.path.isfile(path) or not os.access(path, os.R_OK):
                continue
            with open(path, "rb") as original:
                if re.fullmatch(rb"#! ?/\S*/python[\d.]*\s*", original.readline(300)):
                    with open(copy, "wb") as file:
                        file.write(f"#!{self.python}\n".encode() + original.read())
                    os.chmod(copy, 0o755)

    def add(self, part: Part, site: str, prefix: str | None) -> None:
        """Link a package's modules into `site`, and its other files into `prefix`, if given."""
        made = set()
        for entry in part.entries:
            if entry.path.startswith(SITE):
                path = f"{site}/{entry.path[len(SITE) :]}"
            elif prefix is not None and not entry.path.startswith(f"{DATA}."):
                path = prefix + entry.path[len(DATA) :]
            else:
                continue
            parent = os.path.dirname(path)
            if parent not in made:
                os.makedirs(f"{self.folder}/{parent}", exist_ok=True)
                made.add(parent)
            link(f"{part.folder}/{entry.path}", f"{self.folder}/{path}")
            self.entries[path] = listing.Entry(entry.size, entry.mtime, path)

    def add_package(self, part: Part) -> None:
        self.add(part, self.site, "")

    def add_spare(self, part: Part, name: str) -> None:
        """Keep it off the path, in a folder of its own."""
        self.add(part, f"spares/{name}", None)

    def finish(self) -> None:
        # The image's framework looks for it only beside itself, and on LD_LIBRARY_PATH.
        if os.path.isdir(f"{self.folder}/{self.site}/nvidia/cudnn/lib"):
            remove(f"{self.folder}/cudnn")
            os.symlink(f"{self.site}/nvidia/cudnn/lib", f"{self.folder}/cudnn")
        listing.write(self.folder, list(self.entries.values()))
        self.show()

    def show(self) -> None:
        """Make each name at the top of the tree appear at the front."""
        for name in os.listdir(self.folder) if self.folder != self.front else ():
            if not os.path.lexists(f"{self.front}/{name}"):
                os.symlink(f"{self.folder}/{name}", f"{self.front}/{name}")
