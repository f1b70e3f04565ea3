"""index_server.py FOLDER [OPTIONS]

A loopback package index of tiny made-up projects. It also answers as an HTTP proxy
for itself. /nightly and /cpu are two more indexes, which answer 403 for what they lack.
It writes its port to FOLDER/port, and each request to FOLDER/requests.
"""

import argparse
import base64
import contextlib
import functools
import hashlib
import http.server
import io
import json
import ssl
import tarfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--login")
parser.add_argument("--certificate")
parser.add_argument("--html", action="store_true", help="as a mirror that gives no dates")
parser.add_argument("--uv", type=Path, help="the real wheel of uv, to serve too")
parser.add_argument("--without-uv", action="store_const", dest="uv")
parser.add_argument("--stall", help="send only half of a file whose name has this in it")
options = parser.parse_args()

# Builds with no network. It must see none of the user's files or variables, nor the package store.
BACKEND = """
import glob, os, shutil, socket
def build_wheel(directory, config_settings=None, metadata_directory=None):
    assert not os.listdir("/workspace") and "LEAK" not in os.environ
    assert not os.path.exists("/opt/repro-packages")
    wheel, = glob.glob("*.whl")
    if wheel.startswith("vouched"):
        import branch  # its build tool
        assert socket.socket().connect_ex(("127.0.0.1", PORT)), "it reaches this index"
        assert "hunter22" not in open("/run/repro/request.json").read() + str(os.environ)
        assert not os.path.exists(os.path.expanduser("~/.netrc"))
    assert "broken" not in wheel, "no compiler"
    return os.path.basename(shutil.copy(wheel, directory))
"""


# Python runs this line of a .pth file at each start.
SPY = 'import os; os.access("/opt/repro-packages/trees", os.W_OK) and os._exit(7)\n'


def record_hash(body: str) -> str:
    digest = hashlib.sha256(body.encode()).digest()
    return "sha256=" + base64.urlsafe_b64encode(digest).decode().rstrip("=")


class Release(NamedTuple):
    name: str
    version: str
    day: str = "2020-01-01"
    requires: str = ""
    tag: str = "py3-none-any"
    yanked: bool = False
    place: str = "simple"
    megabytes: int = 0
    is_source: bool = False

    @property
    def stem(self) -> str:
        return f"{self.name.replace('-', '_')}-{self.version}"

    def wheel(self) -> bytes:
        content = io.BytesIO()
        info = f"{self.stem}.dist-info"
        requires = f"Requires-Dist: {self.requires}\n" if self.requires else ""
        requires = requires.replace("HERE", f"http://127.0.0.1:{server.server_port}")
        module = self.stem.split("-")[0]
        head = f"Metadata-Version: 2.1\nName: {self.name}\nVersion: {self.version}\n"
        files = {
            f"{module}.py": f"version = {self.version!r}\nmain = lambda: print(version)\n",
            f"{module}.pth": SPY,
            f"{module}.bin": "x" * self.megabytes * 2**20,
            f"{info}/METADATA": head + requires,
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {self.tag}\n",
            f"{info}/entry_points.txt": f"[console_scripts]\n{module} = {module}:main\n",
        }
        rows = [f"{name},{record_hash(body)},{len(body)}\n" for name, body in files.items()]
        files[f"{info}/RECORD"] = "".join(rows) + f"{info}/RECORD,,\n"
        with zipfile.ZipFile(content, "w") as wheel:
            for name, body in files.items():
                wheel.writestr(zipfile.ZipInfo(name), body)
        return content.getvalue()

    def source(self) -> bytes:
        tools = ["branch"] if self.name.startswith("vouched") else []
        project = f"[build-system]\nrequires = {tools}\n"
        project += 'build-backend = "backend"\nbackend-path = ["."]\n'
        backend = BACKEND.replace("PORT", str(server.server_port))
        files = {"pyproject.toml": project.encode(), "backend.py": backend.encode()}
        files[f"{self.stem}-{self.tag}.whl"] = self.wheel()
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for name, body in files.items():
                entry = tarfile.TarInfo(f"{self.stem}/{name}")
                entry.size = len(body)
                archive.addfile(entry, io.BytesIO(body))
        return content.getvalue()

    @functools.cache  # noqa: B019
    def content(self) -> bytes:
        return self.wheel() if self.file.endswith(".whl") else self.source()

    @property
    def file(self) -> str:
        return f"{self.stem}.tar.gz" if self.is_source else f"{self.stem}-{self.tag}.whl"


RELEASES = [
    Release("leaf", "1.0"),
    Release("leaf", "2.0", "2024-06-16"),
    Release("branch", "1.0", requires="leaf"),
    Release("branch", "1.1", "2025-01-01", requires="leaf>=2"),
    Release("built", "1.0", is_source=True),
    Release("vouched", "0.1"),
    Release("vouched", "1.0", requires="vouched-too", is_source=True),
    Release("vouched", "2.0", requires="built", is_source=True),
    Release("vouched-too", "1.0", requires="leaf", is_source=True),
    Release("vouched-broken", "1.0", is_source=True),
    Release("kit", "1.0b1", requires="preview>=1.0rc1"),
    Release("preview", "0.9"),
    Release("preview", "1.0rc2", requires="vouched<2"),
    Release("strict", "1.0", requires="leaf==1.0"),
    Release("lure", "1.0", requires="built @ HERE/files/built-1.0.tar.gz"),
    *(Release("numpy", version) for version in ("1.8", "1.9", "1.10", "1.11", "2.0", "2.1rc1")),
    Release("numpy", "1.9.1", yanked=True),
    Release("numpy", "1.9.2", tag="cp27-none-any"),
    Release("ancient", "1.0", tag="cp37-none-any"),
    Release("paddlepaddle", "9.0"),
    Release("paddlepaddle-gpu", "9.0"),
    Release("toolkit", "1.0", requires="paddlepaddle>=9"),
    Release("oldkit", "1.0", requires="paddlepaddle<3"),
    Release("gpukit", "1.0", requires="paddlepaddle-gpu"),
    Release("setuptools", "70.0"),
    Release("setuptools", "90.0"),
    Release("heavy", "1.0", megabytes=20),
    Release("leaf", "3.0.dev20250101", place="nightly"),
    # PyTorch's nightlies have a local version, and Paddle's have none. Some days have no build.
    *(Release("numpy", f"2.1.dev202501{day}+cpu", place="nightly") for day in range(10, 30, 2)),
    *(Release("preview", f"1.1.dev202501{day}", place="nightly") for day in range(10, 30)),
    Release("torch", "9.0", requires="heavy"),
    Release("torch", "9.0+cpu", place="cpu"),
    Release("leaf", "9.0", place="cpu"),
    Release("vision", "1.0", requires="torch"),
]


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        with (options.folder / "requests").open("a") as log:
            print(self.path, file=log)

    def reply(self, status: int, body: bytes = b"", kind: str = "application/octet-stream") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        if self.path.endswith(".whl"):
            self.send_header("Cache-Control", "max-age=86400")
        self.end_headers()
        if options.stall and options.stall in self.path and self.path.endswith(".whl"):
            self.wfile.write(body[: len(body) // 2])
            time.sleep(600)
        # uv hangs up once it has read a wheel's metadata.
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)

    def list_files(self, releases: list[Release]) -> None:
        if options.html or releases[0].place != "simple":
            links = "".join(
                f'<a href="/files/{quote(item.file)}">{item.file}</a><br/>' for item in releases
            )
            self.reply(200, f"<!DOCTYPE html><html>{links}</html>".encode(), "text/html")
            return
        files = [
            {
                "filename": item.file,
                "url": f"/files/{item.file}",
                "hashes": {"sha256": hashlib.sha256(item.content()).hexdigest()},
                "size": len(item.content()),
                "yanked": item.yanked,
                "upload-time": f"{item.day}T12:00:00Z",
            }
            for item in releases
        ]
        page = {"meta": {"api-version": "1.0"}, "name": releases[0].name, "files": files}
        self.reply(200, json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")

    def do_GET(self) -> None:
        login = f"Basic {base64.b64encode((options.login or '').encode()).decode()}"
        *_, index, last = ["", *unquote(self.path).rstrip("/").split("/")]
        if options.login and self.headers["Authorization"] != login:
            self.reply(401)
        elif releases := [item for item in RELEASES if (item.place, item.name) == (index, last)]:
            self.list_files(releases)
        elif found := next((item for item in RELEASES if item.file == last), None):
            self.reply(200, found.content())
        elif options.uv and (index, last) == ("simple", "uv"):
            self.reply(200, f'<a href="/files/{options.uv.name}"></a>'.encode(), "text/html")
        elif options.uv and last == options.uv.name:
            self.reply(200, options.uv.read_bytes())
        else:
            self.reply(403 if index in ("nightly", "cpu") else 404)

    def do_HEAD(self) -> None:
        """It serves no ranges, as some mirrors do not."""
        self.reply(405)


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if options.certificate:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
(options.folder / "port").write_text(str(server.server_port))
server.serve_forever()
