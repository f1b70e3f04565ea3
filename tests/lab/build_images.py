"""Build the images of images.ini and push them to a loopback registry.

Layers are plain tar files uploaded over the registry's HTTP API, so building
needs no container engine. A layer is built once: its descriptor is kept in the
cache folder, under a hash of its recipe.
"""

from __future__ import annotations

import argparse
import configparser
import hashlib
import io
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

HERE = Path(__file__).resolve().parent
BASE_PACKAGES = "apt,libgomp1,libstdc++6,procps"
SYSTEM_PYTHON = "{}.{}".format(*sys.version_info)  # that of the host's Debian, which runs this
LAYER_REPOSITORY = "lab/layers"
OCI = "application/vnd.oci.image"
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]

Descriptor = dict[str, Any]
Image = dict[str, str]  # the keys of a section of images.ini, over those of its shape


def run(*command: str | Path) -> str:
    """Return a command's output; show all of it and stop if the command fails."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\n{command[0]} failed")
    return done.stdout


class Registry:
    def __init__(self, address: str) -> None:
        self.root = f"http://{address}/v2"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def request(self, method: str, url: str, body: BinaryIO | None = None, **headers: str) -> Any:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        request = urllib.request.Request(url, body, headers, method=method)
        with self.opener.open(request) as response:
            return response.headers

    def has(self, blob: Descriptor) -> bool:
        try:
            self.request("HEAD", f"{self.root}/{LAYER_REPOSITORY}/blobs/{blob['digest']}")
        except urllib.error.HTTPError:
            return False
        return True

    def upload(self, content: BinaryIO, media_type: str) -> Descriptor:
        hasher = hashlib.sha256()
        while block := content.read(1 << 20):
            hasher.update(block)
        digest, size = f"sha256:{hasher.hexdigest()}", content.tell()
        content.seek(0)
        place = self.request("POST", f"{self.root}/{LAYER_REPOSITORY}/blobs/uploads/")
        self.request(
            "PUT",
            f"{place['Location']}&digest={digest}",
            content,
            Content_Type="application/octet-stream",
            Content_Length=str(size),
        )
        return {"mediaType": media_type, "digest": digest, "size": size}

    def publish(self, name: str, image: Image, layers: list[Descriptor]) -> None:
        repository, tag = name.split(":")
        start = {
            "Env": image["env"].split(),
            "Entrypoint": image.get("entrypoint", "").split() or None,
            "WorkingDir": image.get("workdir", ""),
        }
        settings = {
            "architecture": image.get("architecture", ARCHITECTURE),
            "os": "linux",
            "config": start,
            "rootfs": {"type": "layers", "diff_ids": [layer["digest"] for layer in layers]},
        }
        config = self.upload(io.BytesIO(json.dumps(settings).encode()), f"{OCI}.config.v1+json")
        for blob in [config, *layers]:
            mount = f"mount={blob['digest']}&from={LAYER_REPOSITORY}"
            self.request("POST", f"{self.root}/{repository}/blobs/uploads/?{mount}")
        media_type = f"{OCI}.manifest.v1+json"
        manifest = json.dumps(
            {"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": layers}
        ).encode()
        self.request(
            "PUT",
            f"{self.root}/{repository}/manifests/{tag}",
            io.BytesIO(manifest),
            Content_Type=media_type,
            Content_Length=str(len(manifest)),
        )


def pack(folder: Path, archive: Path, place: str) -> None:
    """Archive a folder as `place`, owned by root and readable by everyone."""
    options = ["--owner=0", "--group=0", "--mode=go+rX", f"--transform=s,^\\.,{place},S"]
    run("tar", "-cf", archive, "-C", folder, *options, ".")


def make_debian(packages: str, archive: Path) -> None:
    """The host's own release, from the mirror that its apt uses."""
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    mirrors = run(
        "apt-get", "indextargets", "--format=$(REPO_URI)", f"Release: {suite}", "Component: main"
    )
    run(
        *([] if os.geteuid() == 0 else ["sudo"]),
        "mmdebstrap",
        "--variant=essential",
        f"--include={packages}",
        suite,
        archive,
        *mirrors.split()[:1],
    )


def make_files(commands: str, archive: Path) -> None:
    """What some shell commands make in an empty folder, with the modes that they give it."""
    folder = archive.with_name("files")
    folder.mkdir()
    run("sh", "-ec", f'cd "$0"; umask 022; {commands}', folder)
    run("tar", "-cf", archive, "-C", folder, "--owner=0", "--group=0", *os.listdir(folder))


class Builder:
    def __init__(self, registry: Registry, cache: Path) -> None:
        self.registry = registry
        self.cache = cache

    def layer(self, make: Callable[..., None], *arguments: str) -> Descriptor:
        """The archive that `make(*arguments, archive)` writes, unless the registry has it."""
        recipe = " ".join([make.__name__, *arguments])
        note = self.cache / f"{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.json"
        blob: Descriptor
        if note.exists() and self.registry.has(blob := json.loads(note.read_text())):
            return blob
        print(f"building layer: {' '.join(recipe.split())[:100]}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
            archive = Path(scratch, "layer.tar")
            make(*arguments, archive)
            with archive.open("rb") as content:
                blob = self.registry.upload(content, f"{OCI}.layer.v1.tar")
        note.write_text(json.dumps(blob))
        return blob

    def conda(self, *specs: str) -> Path:
        """A conda-forge environment on the host. It also runs from another place."""
        prefix = self.cache / "-".join(specs).replace("=", "-")
        ready = prefix / ".ready"
        if not ready.exists():
            shutil.rmtree(prefix, ignore_errors=True)
            if shutil.which("micromamba"):
                options = ["--yes", "--override-channels", "--channel=conda-forge"]
                run("micromamba", "create", *options, f"--prefix={prefix}", *specs)
            else:
                run(sys.executable, HERE / "conda_create.py", prefix, *specs)
            ready.touch()
        return prefix

    def make_old_system(self, glibc: str, archive: Path) -> None:
        """No distribution: that release of glibc, with bash and coreutils in /usr."""
        root = archive.with_name("root")
        tools = self.conda(f"sysroot_linux-64={glibc}", "bash", "coreutils")
        for folder in "bin", "lib":
            shutil.copytree(tools / folder, root / "usr" / folder, symlinks=True)
        shutil.copytree(tools / "x86_64-conda-linux-gnu/sysroot/lib64", root / "lib64", True)
        (root / "bin").symlink_to("usr/bin")
        for folder in "etc", "tmp":
            (root / folder).mkdir()
        (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/bash\n")
        (root / "etc/group").write_text("root:x:0:\n")
        pack(root, archive, ".")

    def make_python(self, version: str, prefix: str, archive: Path) -> None:
        pack(self.conda(f"python={version}", "pip"), archive, prefix)

    def make_sysconfig(self, version: str, prefix: str, archive: Path) -> None:
        """An extension is compiled with the paths in this file, so they move with the Python."""
        source = self.conda(f"python={version}", "pip")
        with tarfile.open(archive, "w") as tar:
            for path in source.glob(f"lib/python{version}/_sysconfigdata*.py"):
                text = path.read_bytes().replace(bytes(source), f"/{prefix}".encode())
                member = tarfile.TarInfo(f"{prefix}/{path.relative_to(source)}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text))

    def make_wheels(self, version: str, requirements: str, place: str, archive: Path) -> None:
        target = archive.with_name("packages")
        python = self.conda(f"python={version}", "pip") / "bin/python"
        options = ["--no-cache-dir", f"--target={target}"]
        run(python, "-m", "pip", "install", *options, *requirements.split())
        if (target / "pip").exists():
            (target / ".wh..wh..opq").touch()  # hides the Python's own pip, in the layer below
        pack(target, archive, place)

    def layers_of(self, image: Image) -> Iterator[Descriptor]:
        version, prefix = image.get("python"), image["prefix"]
        if "glibc" in image:
            yield self.layer(self.make_old_system, image["glibc"])
        elif version == "system":
            yield self.layer(make_debian, f"{BASE_PACKAGES},python3,python-is-python3")
        else:
            yield self.layer(make_debian, BASE_PACKAGES)

        if version == "system":
            version = SYSTEM_PYTHON
            place = f"usr/local/lib/python{version}/dist-packages"
        elif version:
            yield self.layer(self.make_python, version, prefix)
            yield self.layer(self.make_sysconfig, version, prefix)
            place = f"{prefix}/lib/python{version}/site-packages"
        if version and "pip" in image:
            yield self.layer(self.make_wheels, version, image["pip"], place)
        if "files" in image:
            yield self.layer(make_files, image["files"])


def read_images() -> dict[str, Image]:
    sections = configparser.ConfigParser(interpolation=None)
    sections.read(HERE / "images.ini")
    return {
        name: {**sections["plain"], **sections[section.get("shape", "plain")], **section}
        for name, section in sections.items()
        if "sets" in section
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registry", required=True, metavar="HOST:PORT")
    parser.add_argument("--cache", required=True, type=Path)
    parser.add_argument("sets", nargs="+", metavar="SET")
    args = parser.parse_args()

    args.cache.mkdir(parents=True, exist_ok=True)
    builder = Builder(Registry(args.registry), args.cache.resolve())
    for name, image in read_images().items():
        if set(args.sets) & set(image["sets"].split()):
            builder.registry.publish(name, image, list(builder.layers_of(image)))


if __name__ == "__main__":
    main()
