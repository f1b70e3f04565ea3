"""lacking.py MODULE [SCRIPT]: all that a script imports and the environment lacks.

MODULE is the one whose absence stopped the script. The imports of the script's own modules and of
its project's count too. Each line has a module, and the package that is likely to provide it.
"""

from __future__ import annotations

import ast
import importlib.machinery
import os
import sys
from typing import Iterable

MOST_FILES = 3000
OWN_FOLDERS = ("/workspace/", "/run/repro/project/")

# Well-known packages whose name is not their module's, beyond those of frameworks.conf.
PACKAGES = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "Crypto": "pycryptodome",
    "cpuinfo": "py-cpuinfo",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "faiss": "faiss-cpu",
    "fitz": "pymupdf",
    "git": "gitpython",
    "google": "protobuf",
    "hydra": "hydra-core",
    "jwt": "pyjwt",
    "mpl_toolkits": "matplotlib",
    "OpenGL": "pyopengl",
    "pkg_resources": "setuptools<80",
    "pywt": "pywavelets",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "tree": "dm-tree",
    "umap": "umap-learn",
    "zmq": "pyzmq",
}


def needed_imports(nodes: list[ast.stmt], in_functions: bool) -> Iterable[ast.stmt]:
    """An import under `try` or `if` may be optional."""
    for node in nodes:
        is_main = isinstance(node, ast.If) and "id='__name__'" in ast.dump(node.test)
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            yield node
        elif in_functions and (is_main or not isinstance(node, (ast.Try, ast.If))):
            yield from needed_imports(getattr(node, "body", []), in_functions)


def own_files(folder: str, dotted: str) -> Iterable[str]:
    """The files that importing a module from that folder would run."""
    for part in filter(None, dotted.split(".")):
        folder = os.path.join(folder, part)
        yield from filter(os.path.isfile, [f"{folder}.py", f"{folder}/__init__.py"])


class Search:
    def __init__(self) -> None:
        self.files: list[str] = []
        self.lacking: list[str] = []

    def follow(self, folder: str, dotted: str) -> None:
        self.files += [path for path in own_files(folder, dotted) if path not in self.files]

    def look_up(self, dotted: str) -> None:
        """This imports nothing."""
        top = dotted.partition(".")[0]
        found = [finder.find_spec(top, None) for finder in sys.meta_path]
        if top not in sys.modules and not any(found) and top not in self.lacking:
            self.lacking.append(top)
        for folder in sys.path:
            if f"{folder}/".startswith(OWN_FOLDERS):
                if importlib.machinery.PathFinder.find_spec(top, [folder]):
                    self.follow(folder, dotted)
                    return

    def read(self, path: str, is_script: bool) -> None:
        try:
            with open(path, "rb") as file:
                tree = ast.parse(file.read())
        except (OSError, SyntaxError, ValueError):
            return
        for node in needed_imports(tree.body, in_functions=is_script):
            names = [alias.name for alias in getattr(node, "names", [])]
            if isinstance(node, ast.ImportFrom):
                names = [f"{node.module or ''}.{name}" for name in names]
            level = getattr(node, "level", 0)
            for name in names:
                if level:
                    self.follow(os.path.normpath(os.path.join(path, *[".."] * level)), name)
                else:
                    self.look_up(name)


def main() -> None:
    search = Search()
    search.files = [os.path.abspath(path) for path in sys.argv[2:3]]
    sys.path[:1] = [os.path.dirname(path) for path in search.files]
    search.look_up(sys.argv[1])
    for index, path in enumerate(search.files):  # which grows
        if index < MOST_FILES:
            search.read(path, is_script=index == 0)
    for module in search.lacking:
        print(module, PACKAGES.get(module, module))


if __name__ == "__main__":
    main()
