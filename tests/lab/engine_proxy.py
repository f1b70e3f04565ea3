"""A proxy in front of a real engine, for the faults and versions that it cannot show.

Each request is appended to the log as a line of JSON. Anything that no option
changes goes through to the engine as it came.
"""

import argparse
import contextlib
import json
import re
import socket
import socketserver
import threading
from pathlib import Path
from typing import Any

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("listen")
parser.add_argument("engine")
parser.add_argument("log", type=Path)
parser.add_argument("--api", metavar="OLDEST:NEWEST", help="pose as an engine with this range")
parser.add_argument("--drop", action="append", default=[], help="a create field to discard")
parser.add_argument("--host-config", type=json.loads, default={}, help="fields to add")
parser.add_argument("--pull", action="append", default=[], metavar="STATUS:MESSAGE")
parser.add_argument("--upload", action="append", default=[], help="fail one to the package store")
parser.add_argument("--age", type=int, default=0, help="seconds to add to containers' age")
parser.add_argument("--info", type=json.loads, help="fields to change in /info")
parser.add_argument("--hide", help="a folder that the engine is not to see")
parser.add_argument("--podman", action="store_true", help="with --api, pose as Podman")
parser.add_argument(
    "--snap", action="store_true", help="refuse no-new-privileges, as its AppArmor does"
)
options = parser.parse_args()


def minor(version: str) -> int:
    return int(version.split(".")[1])


def pump(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while block := source.recv(65536):
            sink.sendall(block)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


class Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def reply(self, status: int, body: str, headers: str = "") -> None:
        head = f"HTTP/1.1 {status} -\r\n{headers}Connection: close\r\n"
        self.wfile.write(f"{head}Content-Length: {len(body.encode())}\r\n\r\n{body}".encode())

    def answer_as_version(self, path: str) -> bool:
        oldest, newest = options.api.split(":")
        asked = re.match(r"/v(1\.\d+)/", path)
        if path == "/_ping":
            podman = "Libpod-Api-Version: 5.4.0\r\n" if options.podman else ""
            self.reply(200, "OK", f"Api-Version: {newest}\r\n{podman}")
        elif path == "/version":
            self.reply(200, json.dumps({"ApiVersion": newest, "MinAPIVersion": oldest}))
        elif asked and not minor(oldest) <= minor(asked[1]) <= minor(newest):
            self.reply(400, json.dumps({"message": f"client version {asked[1]} is refused"}))
        else:
            return False
        return True

    def fail_pull(self) -> None:
        status, message = options.pull.pop(0).split(":", 1)
        if status == "200":
            events = [{"status": "Pulling fs layer"}, {"errorDetail": {"message": message}}]
            self.reply(200, "".join(json.dumps(event) + "\r\n" for event in events))
        else:
            self.reply(int(status), json.dumps({"message": message}))

    def rewrite_answer(self, engine: socket.socket, path: str) -> None:
        engine.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        answer = json.loads(engine.makefile("rb").read().split(b"\r\n\r\n", 1)[1])
        if isinstance(answer, dict):
            answer.update(options.info)
        else:
            for container in answer:
                container["Created"] -= options.age
        self.reply(200, json.dumps(answer))

    @staticmethod
    def alter(config: dict[str, Any]) -> None:
        for mount in config["HostConfig"].get("Mounts") or []:
            if options.hide and mount.get("Source", "").startswith(options.hide):
                mount["Source"] += "-absent"
        if options.snap and "no-new-privileges" in str(config["HostConfig"]["SecurityOpt"]):
            config["Entrypoint"] = ["/etc/passwd"]  # which cannot be executed either
        for field in options.drop:
            config.pop(field, None)
            config["HostConfig"].pop(field, None)
        for field, value in options.host_config.items():
            old = config["HostConfig"].get(field)
            config["HostConfig"][field] = old + value if isinstance(old, list) else value

    def forward(self, method: str, path: str, headers: dict[str, str], body: Any) -> None:
        if options.api:
            path = re.sub(r"^/v1\.\d+", "", path)
        if "/containers/create" in path:
            self.alter(body)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers["content-length"] = str(len(content))
        if "upgrade" not in headers:
            headers["connection"] = "close"
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        with socket.socket(socket.AF_UNIX) as engine:
            engine.connect(options.engine)
            if (options.age and "/containers/json" in path) or (options.info and "/info" in path):
                self.rewrite_answer(engine, path)
                return
            engine.sendall(f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode() + content)
            threading.Thread(target=pump, args=(self.connection, engine), daemon=True).start()
            pump(engine, self.connection)

    def handle(self) -> None:
        words = self.rfile.readline().decode().split()
        if not words:
            return
        method, path = words[:2]
        headers = {}
        while line := self.rfile.readline().decode().strip():
            name, value = line.split(":", 1)
            headers[name.lower()] = value.strip()
        content = b""
        while len(content) < int(headers.get("content-length", 0)):
            content += self.rfile.read(int(headers["content-length"]) - len(content))
        body = json.loads(content) if content.startswith(b"{") else None
        with options.log.open("a") as log:
            print(json.dumps({"method": method, "path": path, "body": body}), file=log)

        if options.api and self.answer_as_version(path):
            return
        if options.pull and "/images/create" in path:
            self.fail_pull()
        elif options.upload and path.endswith("/archive?path=/opt/repro-packages"):
            self.reply(500, json.dumps({"message": options.upload.pop(0)}))
        else:
            self.forward(method, path, headers, body or content)


socketserver.ThreadingUnixStreamServer.daemon_threads = True
socketserver.ThreadingUnixStreamServer(options.listen, Handler).serve_forever()
