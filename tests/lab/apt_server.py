"""apt_server.py FOLDER CODENAME

A loopback Debian archive of tiny made-up packages, signed with a new key (FOLDER/key.gpg).
It also answers as an HTTP proxy for itself. It writes its port to FOLDER/port, and each
request to FOLDER/requests.

    /own/       has greet 1.0
    /debian/    has greet 2.0, for the login user:sesame only
    /forged/    has greet 6.6, with no signature
"""

import base64
import email.utils
import hashlib
import http.server
import subprocess
import sys
import tempfile
import urllib.parse
from pathlib import Path

FOLDER, CODENAME = Path(sys.argv[1]), sys.argv[2]
LOGIN = "Basic " + base64.b64encode(b"user:sesame").decode()

# What root could see as it installed the package, for the tests to read.
POSTINST = """#!/bin/sh -e
{ id -u; ls /sys/class/net; env; cat /home/repro/* 2>/dev/null || true; } >/usr/share/greet-saw
chown daemon /usr/share/greet-saw
update-alternatives --install /usr/bin/greet greet /usr/bin/greet.real 1
"""


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


def gpg(*arguments: str | Path) -> bytes:
    return run("gpg", "--batch", "--homedir", FOLDER / "gnupg", *arguments)


def build(archive: Path, name: str, fields: str, files: dict[str, str]) -> str:
    """Put a package into the archive, and return its entry for the list."""
    control = f"Package: {name}\n{fields}\nArchitecture: all\nMaintainer: lab\nDescription: lab\n"
    with tempfile.TemporaryDirectory() as root:
        for relative, text in {"DEBIAN/control": control, **files}.items():
            path = Path(root, relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        run("chmod", "-R", "755", root)
        run("dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, archive / f"{name}.deb")
    body = (archive / f"{name}.deb").read_bytes()
    digest = hashlib.sha256(body).hexdigest()
    return f"{control}Filename: {name}.deb\nSize: {len(body)}\nSHA256: {digest}\n\n"


def publish(archive: Path, version: str, signed: bool = True) -> None:
    suite = archive / "dists" / CODENAME
    lists = f"main/binary-{run('dpkg', '--print-architecture').decode().strip()}/Packages"
    (suite / lists).parent.mkdir(parents=True)
    greet = {
        "usr/bin/greet.real": f"#!/bin/sh\necho greet {version}\n",
        "DEBIAN/postinst": POSTINST,
    }
    entries = [
        build(
            archive, "greet", f"Version: {version}\nPre-Depends: words\nRecommends: spoilt", greet
        ),
        build(archive, "words-t64", "Version: 1:3\nProvides: words (= 1:3)", {}),
        build(archive, "spoilt", "Version: 1", {"DEBIAN/postinst": "#!/bin/sh\nexit 7\n"}),
        build(archive, "needy", "Version: 1\nDepends: absent", {}),
    ]
    body = "".join(entries).encode()
    (suite / lists).write_bytes(body)
    (suite / "Release").write_text(
        f"Codename: {CODENAME}\nDate: {email.utils.formatdate(0, usegmt=True)}\nComponents: main\n"
        f"SHA256:\n {hashlib.sha256(body).hexdigest()} {len(body)} {lists}\n"
    )
    if signed:
        gpg("--output", suite / "InRelease", "--clearsign", suite / "Release")


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        with (FOLDER / "requests").open("a") as log:
            print(
                self.path, "proxy-login" * (self.headers["Proxy-Authorization"] == LOGIN), file=log
            )
        self.path = urllib.parse.urlsplit(self.path).path
        if self.path.startswith("/debian/") and self.headers["Authorization"] != LOGIN:
            self.send_error(401)
        else:
            super().do_GET()

    def translate_path(self, path: str) -> str:
        self.directory = str(FOLDER / "root")
        return super().translate_path(path)


(FOLDER / "gnupg").mkdir(mode=0o700)
gpg("--passphrase=", "--quick-generate-key", "lab", "ed25519", "sign", "never")
(FOLDER / "key.gpg").write_bytes(gpg("--export"))
publish(FOLDER / "root/own", "1.0")
publish(FOLDER / "root/debian", "2.0")
publish(FOLDER / "root/forged", "6.6", signed=False)
run("gpgconf", "--homedir", FOLDER / "gnupg", "--kill", "gpg-agent")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
(FOLDER / "port").write_text(str(server.server_port))
server.serve_forever()
