"""index_server.py FOLDER [--login USER:PASSWORD] [--certificate PEM] [--html]

A loopback package index of tiny made-up projects. It also answers as an HTTP proxy
for itself. It writes its port to FOLDER/port, and each request to FOLDER/requests.
"""

import argparse
import base64
import http.server
import io
import json
import ssl
import tarfile
import zipfile
from pathlib import Path
from typing import NamedTuple

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--login")
parser.add_argument("--certificate")
parser.add_argument("--html", action="store_true", help="as a mirror that gives no dates")
options = parser.parse_args()

# Builds with no network, and records what it could see of the user's files and variables.
BACKEND = """
import os, shutil
def build_wheel(directory, config_settings=None, metadata_directory=None):
    assert not os.listdir("/workspace") and "LEAK" not in os.environ
    return os.path.basename(shutil.copy("built-1.0-py3-none-any.whl", directory))
"""


class Release(NamedTuple):
    name: str
    version: str
    day: str = "2020-01-01"
    requires: str = ""
    tag: str = "py3-none-any"
    yanked: bool = False

    @property
    def stem(self) -> str:
        return f"{self.name.replace('-', '_')}-{self.version}"

    def wheel(self) -> bytes:
        content = io.BytesIO()
        info = f"{self.stem}.dist-info"
        requires = f"Requires-Dist: {self.requires}\n" if self.requires else ""
        requires = requires.replace("HERE", f"http://127.0.0.1:{server.server_port}")
        with zipfile.ZipFile(content, "w") as wheel:
            wheel.writestr(f"{self.stem.split('-')[0]}.py", f"version = {self.version!r}\n")
            head = f"Metadata-Version: 2.1\nName: {self.name}\nVersion: {self.version}\n"
            wheel.writestr(f"{info}/METADATA", head + requires)
            wheel.writestr(
                f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {self.tag}\n"
            )
            wheel.writestr(f"{info}/RECORD", "")
        return content.getvalue()

    def source(self) -> bytes:
        project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        files = {"pyproject.toml": project.encode(), "backend.py": BACKEND.encode()}
        files[f"{self.stem}-{self.tag}.whl"] = self.wheel()
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for name, body in files.items():
                entry = tarfile.TarInfo(f"{self.stem}/{name}")
                entry.size = len(body)
                archive.addfile(entry, io.BytesIO(body))
        return content.getvalue()

    @property
    def file(self) -> str:
        return f"{self.stem}.tar.gz" if self.name == "built" else f"{self.stem}-{self.tag}.whl"


RELEASES = [
    Release("leaf", "1.0"),
    Release("leaf", "2.0", "2024-06-16"),
    Release("branch", "1.0", requires="leaf"),
    Release("branch", "1.1", "2025-01-01", requires="leaf>=2"),
    Release("built", "1.0"),
    Release("lure", "1.0", requires="built @ HERE/files/built-1.0.tar.gz"),
    *(Release("numpy", version) for version in ("1.8", "1.9", "1.10", "1.11", "2.0", "2.1rc1")),
    Release("numpy", "1.9.1", yanked=True),
    Release("numpy", "1.9.2", tag="cp27-none-any"),
    Release("ancient", "1.0", tag="cp37-none-any"),
    Release("paddlepaddle", "9.0"),
    Release("paddlepaddle-gpu", "9.0"),
    Release("toolkit", "1.0", requires="paddlepaddle>=9"),
    Release("gpukit", "1.0", requires="paddlepaddle-gpu"),
]


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        with (options.folder / "requests").open("a") as log:
            print(self.path, file=log)

    def reply(self, status: int, body: bytes = b"", kind: str = "application/octet-stream") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def list_files(self, releases: list[Release]) -> None:
        if options.html:
            links = "".join(f'<a href="/files/{item.file}">{item.file}</a>' for item in releases)
            self.reply(200, f"<!DOCTYPE html><html>{links}</html>".encode(), "text/html")
            return
        files = [
            {
                "filename": item.file,
                "url": f"/files/{item.file}",
                "hashes": {},
                "size": 1024,
                "yanked": item.yanked,
                "upload-time": f"{item.day}T12:00:00Z",
            }
            for item in releases
        ]
        page = {"meta": {"api-version": "1.0"}, "name": releases[0].name, "files": files}
        self.reply(200, json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")

    def do_GET(self) -> None:
        login = f"Basic {base64.b64encode((options.login or '').encode()).decode()}"
        last = self.path.rstrip("/").rsplit("/", 1)[-1]
        if options.login and self.headers["Authorization"] != login:
            self.reply(401)
        elif releases := [item for item in RELEASES if item.name == last]:
            self.list_files(releases)
        elif found := next((item for item in RELEASES if item.file == last), None):
            self.reply(200, found.wheel() if last.endswith(".whl") else found.source())
        else:
            self.reply(404)


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if options.certificate:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
(options.folder / "port").write_text(str(server.server_port))
server.serve_forever()
