"""Build a layer: a virtual environment over the image's packages, filled by pip."""

from __future__ import annotations

import glob
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from _repro_frameworks import PROJECTS
from package_index import Failure, Index, normalise
from releases import PYTHONS, Catalogue, find_pip, packaging, version_key

# Distributions that provide the same framework.
FRAMEWORKS = [
    {project["package"], *project.get("builds", "").split()}
    for project in PROJECTS
    if project.get("kind") == "framework"
]
MOST_ROUNDS = 12
# The lines of pip's that are shown as progress, without the URLs in them.
STEP = re.compile(
    r"\s*(?:(Downloading) (?:\S*/)?([^/\s?]+\.(?:whl|gz|zip))(?:\?\S*)?( \(.*)"
    r"|(Building wheel for \S+) .*started|(Installing) collected)"
)

# Runs pip, which would build a dependency that is given by URL whatever --only-binary says.
WHEELS_ONLY = """
import runpy, subprocess, sys
class Popen(subprocess.Popen):
    def __init__(self, args, *more, **named):
        if args[0] in (sys.executable, "git", "hg", "svn", "bzr"):
            sys.exit("a source build was refused")
        super().__init__(args, *more, **named)
subprocess.Popen = Popen
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def say(**message: object) -> None:
    print(json.dumps(message) + "\n", end="", flush=True)  # in one piece, as threads share this


class Layer:
    def __init__(self, index: Index, request: dict[str, Any]) -> None:
        self.index = index
        self.request = request
        self.folder: str = request["folder"]
        self.base: dict[str, str] = request["base"] or {}
        self.named = {self.project(text) for text in request["requirements"]}
        self.chosen = {self.project(text): text for text in request["chosen"]}
        self.constraints: dict[str, str] = {}
        self.depth = ["--no-deps"] if request["no_deps"] else []
        # On disk: wheels of several gigabytes do not fit the sandbox's memory.
        self.scratch = os.path.join(self.folder, "scratch")

    @staticmethod
    def project(text: str) -> str:
        name = os.path.basename(text).split("-")[0] if text.startswith("/") else text
        return normalise(re.split(r"[^\w.-]", name)[0])

    def create(self) -> None:
        venv.EnvBuilder(symlinks=True).create(self.folder)
        if self.request["base"] is None:
            return
        # Not system_site_packages, which would pass over an image's own virtual environment.
        below = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
        below = below or [sysconfig.get_path("purelib")]
        own = glob.glob(f"{self.folder}/lib/python*/site-packages")[0]
        with open(f"{own}/_image.pth", "w") as file:
            file.writelines(f"import site; site.addsitedir({path!r})\n" for path in below)
        self.adopt_commands()

    def adopt_commands(self) -> None:
        """The image's pytest or a launcher would start the image's Python, and miss this layer."""
        for path in glob.glob(f"{sysconfig.get_path('scripts')}/*"):
            copy = f"{self.folder}/bin/{os.path.basename(path)}"
            if os.path.lexists(copy) or not os.path.isfile(path) or not os.access(path, os.R_OK):
                continue
            with open(path, "rb") as original:
                if re.fullmatch(rb"#! ?/\S*/python[\d.]*\s*", original.readline(300)):
                    with open(copy, "wb") as file:
                        file.write(f"#!{self.folder}/bin/python\n".encode() + original.read())
                    os.chmod(copy, 0o755)

    def is_replaced(self, family: set[str]) -> bool:
        """Whether the operator asked for a release that the image does not have."""
        for name in family & set(self.chosen):
            if name not in self.base or self.chosen[name].startswith("/"):
                return True
            wanted = packaging("requirements").Requirement(self.chosen[name])
            if wanted.url or not wanted.specifier.contains(self.base[name], prereleases=True):
                return True
        return False

    def hold_frameworks(self) -> None:
        for family in FRAMEWORKS:
            for name in () if self.is_replaced(family) else family & set(self.base):
                self.constraints[name] = f"=={self.base[name]}"

    def pip(self, requirements: list[str], *options: str) -> dict[str, str]:
        """Run `pip install`, and return what it installs."""
        own = tempfile.mkdtemp(dir=self.scratch)
        with open(f"{own}/constraints.txt", "w") as file:
            file.writelines(f"{name}{rule}\n" for name, rule in self.constraints.items())
        report = f"{own}/report.json"
        binary = "--prefer-binary" if self.request["allow_source"] else "--only-binary=:all:"
        guard = [] if self.request["allow_source"] else ["-c", WHEELS_ONLY]
        command = [f"{self.folder}/bin/python", *guard, self.runner, "install", binary, *options]
        command += [f"--constraint={file.name}", f"--report={report}", "--progress-bar=off"]
        # The image's own pip settings would point elsewhere, or install elsewhere.
        env = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        env.update(
            {
                f"PIP_{name.upper().replace('-', '_')}": value
                for name, value in self.request["pip"].items()
            }
        )
        env.update(PIP_CONFIG_FILE=os.devnull, PIP_NO_INPUT="1", PIP_DISABLE_PIP_VERSION_CHECK="1")
        env.update(TMPDIR=self.scratch, PIP_CACHE_DIR=f"{self.scratch}/cache", PYTHONUNBUFFERED="1")
        lines = []
        with subprocess.Popen(
            [*command, "--", *requirements],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=env,
            encoding="utf-8",
            errors="replace",
        ) as pip:
            for line in pip.stdout or ():
                lines.append(line.strip())
                step = STEP.match(line)
                if step:
                    text = " ".join(part.strip() for part in step.groups() if part)
                    say(progress=text[0].lower() + text[1:])
        if pip.returncode:
            raise self.explain(lines)
        with open(report) as result:
            items = [item["metadata"] for item in json.load(result)["install"]]
        return {normalise(item["name"]): item["version"] for item in items}

    def explain_absence(self, text: str) -> Failure:
        requirement = packaging("requirements").Requirement(text)
        python = "{}.{}".format(*sys.version_info)
        files = self.catalogue.matching(requirement)
        built = [file for file in files if "-cp3" in file.name]
        others = [
            other for other in PYTHONS if self.catalogue.fitting(built, other) and other != python
        ]
        if others and not self.catalogue.fitting(files, python):
            return Failure(
                f"{text} has no wheel for Python {python}, only for {', '.join(others[:6])}",
                "choose another image, or leave --image out to have one chosen",
            )
        if files and not any(file.is_wheel for file in files):
            return Failure(
                f"{text} is published only as source, and building it would run its code",
                "if you trust it, add --allow-source-builds",
            )
        known = sorted(
            {file.version for file in self.index.files(requirement.name)}, key=version_key
        )
        when = f" as of {self.catalogue.date}" if self.catalogue.date else ""
        offer = f"it has {', '.join(known[-8:])}" if known else "it has no such project"
        return Failure(
            f"the index has no {text} for Python {python}{when}; {offer}",
            "check the name and the version",
        )

    def explain(self, lines: list[str]) -> Failure:
        text = "\n".join(lines)
        absent = re.search(r"No matching distribution found for (\S+)", text)
        conflict = re.search(r"The conflict is caused by:\n((?:.+\n)+)", text)
        if "No space left on device" in text:
            return Failure(
                "the disk is full", "free some space; 'repro gc' removes earlier environments"
            )
        if "a source build was refused" in text:
            return Failure(
                "a dependency is given as source, and building it would run its code",
                "if you trust it, add --allow-source-builds",
            )
        if conflict:
            parties = "; ".join(conflict.group(1).splitlines()[:4])
            parties = re.sub(
                r"The user requested \(constraint\) ([\w.-]+==\S+)", r"the image has \1", parties
            )
            parties = re.sub(
                r"The user requested \(constraint\) ([\w.-]+)!=\S+",
                r"--exclude-newer bounds \1",
                parties,
            )
            dated = re.fullmatch(r"The user requested (\S+); --exclude-newer bounds \S+", parties)
            if dated:
                return self.explain_absence(dated.group(1))
            advice = "loosen one of them"
            if "the image has" in parties:
                advice += "; to replace the image's framework, name it with --with"
            return Failure(f"they conflict: {parties}", advice)
        if absent:
            return self.explain_absence(re.sub(r",?!=[^,]*", "", absent.group(1)))
        errors = [line for line in lines if re.match(r"(?i)[\w.]*error\b", line)] or lines[-1:]
        if "subprocess-exited-with-error" in text:
            said = re.search(r"(.+)\n+\[end of output\]", text)
            return Failure(
                f"{errors[-1]}: {said.group(1) if said else errors[0]}",
                "its own build fails with today's tools; try another release, or give a wheel",
            )
        return Failure("; ".join(dict.fromkeys(errors[:1] + errors[-1:])))

    def bound_by_date(self) -> None:
        """Rule out the later releases of each project that pip picks, until it picks no new one.

        pip's own option for this needs Python 3.9, and old frameworks need older ones.
        """
        projects, seen = set(self.named), set(self.constraints)
        for _ in range(MOST_ROUNDS):
            for name in projects - seen:
                say(progress=f"finding the releases of {name} up to {self.catalogue.date}")
                self.constraints[name] = ",".join(f"!={v}" for v in self.catalogue.too_new(name))
            seen |= projects
            projects = set(self.pip(self.request["requirements"], "--dry-run", *self.depth))
            if projects <= seen:
                return
        raise Failure(
            "the versions for that day could not be settled", "pin more of them with --with"
        )

    def replacements(self, installed: dict[str, str]) -> list[str]:
        notes = []
        for family in FRAMEWORKS:
            for new in family & set(installed):
                for old in family & set(self.base):
                    change = f"the image's {old} {self.base[old]} with {new} {installed[new]}"
                    if not self.is_replaced(family):
                        raise Failure(
                            f"a requirement would replace {change}",
                            f"to allow that, add --with {new}",
                        )
                    notes.append(f"as asked, this replaces {change}")
        return notes

    def keep_aside(self, pin: str) -> str:
        """Install it alone, in a folder of its own. Returns why that cannot be done, or ""."""
        try:
            self.pip([pin], "--no-deps", f"--target={self.folder}/spares/{self.project(pin)}")
        except Failure as failure:
            return str(failure)
        return ""

    def install(self) -> dict[str, str]:
        self.runner = find_pip(self.index)
        self.catalogue = Catalogue(self.index, self.request)
        os.mkdir(self.scratch)
        # First, while no installed package can run as pip starts.
        with ThreadPoolExecutor(4) as pool:
            spares = self.request["spares"]
            say(spares=dict(zip(map(self.project, spares), pool.map(self.keep_aside, spares))))
        self.hold_frameworks()
        if self.catalogue.date:
            self.bound_by_date()
        wanted = self.request["requirements"]
        installed = self.pip(wanted, *self.depth) if wanted else {}
        shutil.rmtree(self.scratch)
        # These hold the URL that a package came from, which may hold a token.
        for origin in glob.glob(f"{self.folder}/lib/python*/site-packages/*/direct_url.json"):
            os.remove(origin)
        # The image's framework looks for it only beside itself, and on LD_LIBRARY_PATH.
        for cudnn in glob.glob(f"{self.folder}/lib/python*/site-packages/nvidia/cudnn/lib")[:1]:
            os.symlink(cudnn, f"{self.folder}/cudnn")
        return installed

    def build(self) -> None:
        self.create()
        installed = self.install() if self.request["requirements"] or self.request["spares"] else {}
        paths = (
            os.path.join(top, name) for top, _, names in os.walk(self.folder) for name in names
        )
        size = sum(os.lstat(path).st_size for path in paths)
        say(installed=installed, notes=self.replacements(installed), bytes=size)
