"""Resolving, unpacking and building with a pinned uv, under pip's settings."""

from __future__ import annotations

import glob
import hashlib
import io
import os
import platform
import re
import shutil
import tempfile
import zipfile
from urllib.parse import quote, unquote, urlsplit

from .image import write_page, write_stand_ins
from .index import Index, host_of, normalise, project_of
from .package import sha256_of
from .report import say
from .store import INDEX_LOCK, Store
from .tool import WHEEL_URL, Tool, Trouble, Unresolved, Wheel, Wish, run, write_lines

# Later releases download each wheel whose index gives no hash, every time that they resolve
# (astral-sh/uv#20146). The frameworks' own indexes give none for many of their largest wheels.
VERSION = "0.12.9"
# The static builds, which run in any image: a part of the wheel's name, and its SHA-256.
BUILDS = {
    "x86_64": (
        "musllinux_1_1_x86_64",
        "5f9325495fa0bf3e71e6b09f72e68b0d4a000067888b48a659536a8c7191a112",
    ),
    "aarch64": (
        "musllinux_1_1_aarch64",
        "cce6e716df290b7f4a31f76ef39866e1dc006e947520a660459dea00b5d55234",
    ),
}
LOCK_HEAD = 'lock-version = "1.0"\ncreated-by = "repro"\n'
# Holds URLs with logins, so it is in the sandbox's memory.
PRIVATE = "/tmp"
STAND_IN_FOLDER = "repro-image-wheels/"
STAND_INS = f"{PRIVATE}/{STAND_IN_FOLDER}"
NO_WHEELS = re.compile(r"Wheels are required for `([\w.-]+)`")


def fetch(index: Index, folder: str) -> None:
    """Put the program into `folder`. Raises Trouble if the index does not have that very file."""
    tag, digest = BUILDS.get(platform.machine(), ("unknown", ""))
    files = [file for file in index.files("uv") if file.version == VERSION and tag in file.name]
    if files:
        say(progress=f"downloading uv {VERSION}")
    found = index.get(files[0].url) if files else None
    if not found or hashlib.sha256(found[0]).hexdigest() != digest:
        raise Trouble(f"the index has no uv {VERSION} for this machine")
    with open(f"{folder}/uv", "wb") as program:
        program.write(zipfile.ZipFile(io.BytesIO(found[0])).read(f"uv-{VERSION}.data/scripts/uv"))
    os.chmod(program.name, 0o755)


def variables(index: Index) -> dict[str, str]:
    """pip's settings as uv reads them. The image's own settings would point elsewhere."""
    settings = index.settings
    env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    env.update(UV_NO_CONFIG="1", UV_NO_WRAP="1", UV_PYTHON_DOWNLOADS="never", NO_COLOR="1")
    # pip takes the best version of any index, and a wheel whose name and metadata disagree.
    env.update(UV_INDEX_STRATEGY="unsafe-best-match", UV_SKIP_WHEEL_FILENAME_CHECK="1")
    env.update(UV_LINK_MODE="hardlink", UV_NO_INSTALLER_METADATA="1")
    env["UV_HTTP_TIMEOUT"] = str(max(round(index.timeout), 1))
    renamed = {
        "retries": ["UV_HTTP_RETRIES"],
        "cert": ["SSL_CERT_FILE"],
        "client-cert": ["SSL_CLIENT_CERT"],
        "trusted-host": ["UV_INSECURE_HOST"],
        "proxy": ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"],
    }
    for setting in renamed.keys() & settings.keys():
        env.update(dict.fromkeys(renamed[setting], " ".join(settings[setting].split())))
    return env


def identity_of(url: str, details: str) -> str:
    """A file in a folder may have been replaced. One on an index is taken to stay as it is."""
    digest = re.search(r'sha256 = "(\w+)"', details)
    if digest:
        return digest[1]
    if url.startswith(("/", "file:")):
        return sha256_of(unquote(urlsplit(url).path)).hex()
    return url.split("?")[0]


def read_package(table: str) -> Wheel:
    """Python has no TOML before 3.11, and the pinned uv writes one key or file to a line."""
    keys = dict(re.findall(r'(?m)^(name|version) = "(.*)"', table))
    files = re.findall(r'\{ (?:url|path) = "([^"]*)"(.*)', table)
    wheels = [(url, details) for url, details in files if WHEEL_URL.search(url)]
    sizes = [int(size) for _, details in wheels for size in re.findall(r"size = (\d+)", details)]
    return Wheel(
        name=normalise(keys["name"]),
        version=keys.get("version", ""),
        identity=" ".join(sorted({identity_of(*wheel) for wheel in wheels})),
        source=table,
        size=max(sizes, default=0),
    )


class Uv(Tool):
    def __init__(self, index: Index, store: Store, python: str, base: dict[str, str]) -> None:
        """`python` is that of a virtual environment with nothing installed yet."""
        self.index = index
        self.store = store
        self.python = python
        folder = store.tool(f"uv-{VERSION}-{platform.machine()}", lambda new: fetch(index, new))
        self.program = f"{folder}/uv"
        self.preferred = write_stand_ins(base, STAND_INS)
        self.stand_ins = write_page(STAND_INS)
        self.downloads = f"{store.scratch}/uv"

    def pip(self, cache: str, links: list[str], *arguments: str) -> None:
        """Run `uv pip`. URLs go in variables, since other users can see a command line."""
        env = {**variables(self.index), "TMPDIR": self.store.scratch}
        options = ["--quiet", f"--python={self.python}", f"--cache-dir={cache}"]
        if self.index.indexes:
            env["UV_INDEX_URL"] = self.index.indexes[0]
            env["UV_EXTRA_INDEX_URL"] = " ".join(self.index.indexes[1:])
        else:
            options.append("--no-index")
        # pip passes over a folder that is not there.
        usable = [
            link for link in self.index.links + links if "://" in link or os.path.exists(link)
        ]
        if usable:
            env["UV_FIND_LINKS"] = ",".join(usable)
        run([self.program, "pip", *arguments, *options], env)

    def cache_for(self, wish: Wish) -> str:
        """What uv learns of an index is kept. A URL may hold a token, and a file may be a build."""
        if any("/" in text for text in wish.requirements):
            return self.downloads
        return self.store.index_cache

    def compile(self, wish: Wish, *options: str) -> list[Wheel]:
        own = tempfile.mkdtemp(dir=PRIVATE)
        wanted = write_lines(f"{own}/wanted.txt", wish.requirements)
        constraints = write_lines(f"{own}/constraints.txt", wish.constraints)
        # uv keeps the versions of an existing lock where it can.
        tables = [f'[[packages]]\nname="{n}"\nversion="{v}"' for n, v in self.preferred.items()]
        lock = f"{own}/pylock.toml"
        if tables:
            write_lines(lock, [LOCK_HEAD, *tables])
        command = ["compile", wanted, f"--constraints={constraints}", f"--output-file={lock}"]
        command += ["--only-binary=:all:", *options]
        if wish.overrides:
            command.append("--overrides=" + write_lines(f"{own}/over.txt", list(wish.overrides)))
        if wish.no_deps:
            command.append("--no-deps")
        if self.store.distrusts:
            command.append("--refresh")
        try:
            with self.store.lock(INDEX_LOCK, shares=True):
                self.pip(self.cache_for(wish), [*wish.links, self.stand_ins], *command)
        except Trouble as trouble:
            if re.search("No solution found|distributions is disabled", str(trouble)):
                raise Unresolved(str(trouble)) from None
            raise
        with open(lock, encoding="utf-8") as file:
            chosen = file.read().split("\n[[packages]]\n")[1:]
        return [read_package(table) for table in chosen if STAND_IN_FOLDER not in table]

    def resolve(self, wish: Wish) -> list[Wheel]:
        if wish.may_build:
            return self.resolve_with_sources(wish)
        wheels = self.compile(wish)
        if not all(wheel.identity for wheel in wheels):
            raise Unresolved("a source build was refused")
        return wheels

    def resolve_with_sources(self, wish: Wish) -> list[Wheel]:
        """Only a project that has no usable wheel is built, as with pip's --prefer-binary."""
        direct = [text for text in wish.requirements if "/" in text]
        sources = {project_of(text) for text in direct if not WHEEL_URL.search(text)}
        while True:
            try:
                return self.compile(wish, *(f"--no-binary={name}" for name in sources))
            except Unresolved as unresolved:
                lacking = set(NO_WHEELS.findall(str(unresolved)))
                if lacking <= sources:
                    raise
                sources |= lacking

    def with_logins(self, table: str) -> str:
        """A lock's URLs lack the logins of their hosts."""

        def add(found: re.Match[str]) -> str:
            login = self.index.login(host_of(found[0]))
            return f"{found[1]}{quote(login, safe=':')}@{found[2]}" if login else found[0]

        return re.sub(r'(https?://)(?:[^/"@]*@)?([^/"]+)', add, table)

    def install(self, wheel: Wheel, prefix: str, *options: str) -> None:
        lock = f"{tempfile.mkdtemp(dir=PRIVATE)}/pylock.toml"
        write_lines(lock, [LOCK_HEAD, "[[packages]]", self.with_logins(wheel.source)])
        command = ["install", f"--requirements={lock}", f"--prefix={prefix}", *options]
        self.pip(self.downloads, [], *command)

    def unpack(self, wheel: Wheel, prefix: str) -> None:
        self.install(wheel, prefix, "--no-build")

    def build(self, wheel: Wheel, folder: str) -> None:
        """uv has no command that only builds, but leaves the wheel in its cache."""
        self.install(wheel, tempfile.mkdtemp(dir=self.store.scratch))
        for built in glob.glob(f"{self.downloads}/sdists-*/**/*.whl", recursive=True):
            if project_of(built) == wheel.name:
                shutil.copy(built, folder)
