"""A package index's list of files, by the simple API, as pip's settings say to reach it.

This is what has to work before there is a uv or a pip, and what knows upload times.
"""

from __future__ import annotations

import base64
import functools
import html.parser
import http.client
import json
import netrc
import os
import re
import ssl
import urllib.error
import urllib.request
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from .report import Failure

ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
ATTEMPTS = 3


class Unreachable(Failure):
    def __init__(self, host: str, problem: object) -> None:
        super().__init__(
            f"the index at {host} cannot be reached: {problem}",
            "check pip's index, proxy and certificate settings with 'repro doctor'",
        )
        self.status = getattr(problem, "code", None)


class File(NamedTuple):
    name: str
    url: str
    requires_python: str = ""
    day: str = ""  # of its upload, as YYYY-MM-DD, if the index says
    yanked: bool = False
    size: int = 0  # if the index says
    sha256: str = ""  # likewise

    @property
    def is_wheel(self) -> bool:
        return self.name.endswith(".whl")

    @property
    def version(self) -> str:
        if self.is_wheel:
            return self.name.split("-")[1]
        found = re.search(r"-(\d[^-]*?)\.(?:tar\.\w+|tgz|zip)$", self.name)
        return found.group(1) if found else ""


def normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def project_of(requirement: str) -> str:
    """The project that a requirement, or the path of a wheel, names."""
    if requirement.startswith("/"):
        return normalise(os.path.basename(requirement).split("-")[0])
    return normalise(re.split(r"[^\w.-]", requirement)[0])


def host_of(url: str) -> str:
    """With its port, and without a login."""
    return urlsplit(url).netloc.rsplit("@", 1)[-1]


class Links(html.parser.HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.base = base
        self.files: list[File] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        link = {name: value or "" for name, value in attrs}
        if tag == "a" and "href" in link:
            url = urljoin(self.base, link["href"])
            name = unquote(urlsplit(url).path.rsplit("/", 1)[-1])
            python, day = link.get("data-requires-python", ""), link.get("data-upload-time", "")
            digest = url.partition("#sha256=")[2]
            self.files.append(File(name, url, python, day[:10], "data-yanked" in link, 0, digest))


def parse_page(body: bytes, url: str) -> list[File]:
    if not body.lstrip().startswith(b"{"):
        links = Links(url)
        links.feed(body.decode(errors="replace"))
        return links.files
    return [
        File(
            file["filename"],
            urljoin(url, file["url"]),
            file.get("requires-python") or "",
            (file.get("upload-time") or "")[:10],
            bool(file.get("yanked")),
            int(file.get("size") or 0),
            (file.get("hashes") or {}).get("sha256", ""),
        )
        for file in json.loads(body).get("files", [])
    ]


class Index:
    def __init__(self, request: dict[str, Any]) -> None:
        self.settings: dict[str, str] = request["pip"]
        self.links = self.settings.get("find-links", "").split()
        self.is_off = self.settings.get("no-index", "").lower() in ("1", "true", "yes", "on")
        # pip goes on without one of these if it does not answer.
        self.optional = self.settings.get("extra-index-url", "").split()
        self.main = self.settings.get("index-url", "https://pypi.org/simple")
        configured = [] if self.is_off else [self.main, *self.optional]
        self.indexes: list[str] = configured + request["indexes"]
        direct = re.findall(r"@\s*(\w+://\S+)", "\n".join(request["requirements"]))
        self.logins = [*self.indexes, *self.links, *direct]
        self.notes: list[str] = []
        self.files = functools.lru_cache(maxsize=None)(self.list_files)

    @property
    def timeout(self) -> float:
        return float(self.settings.get("timeout") or self.settings.get("default-timeout") or 30)

    def add_links(self, links: list[str]) -> None:
        if links:
            self.links += links
            self.files.cache_clear()

    def opener(self, host: str) -> urllib.request.OpenerDirector:
        context = ssl.create_default_context(cafile=self.settings.get("cert"))
        if {host, host.rsplit(":", 1)[0]} & set(self.settings.get("trusted-host", "").split()):
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        if "client-cert" in self.settings:
            context.load_cert_chain(self.settings["client-cert"])
        proxy = self.settings.get("proxy")
        return urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=context),
            urllib.request.ProxyHandler({"http": proxy, "https": proxy} if proxy else None),
        )

    def login(self, host: str) -> str | None:
        for parts in map(urlsplit, self.logins):
            if parts.username and parts.netloc.rsplit("@", 1)[1] == host:
                return f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        try:
            found = netrc.netrc().authenticators(host.rsplit(":", 1)[0])
        except (OSError, netrc.NetrcParseError):
            return None
        return f"{found[0]}:{found[2]}" if found else None

    def get(self, url: str, patience: float | None = None) -> tuple[bytes, str] | None:
        """The body and the final URL; None if there is no such page.

        With `patience` there is one attempt, which waits that many seconds.
        """
        parts, host = urlsplit(url), host_of(url)
        request = urllib.request.Request(
            parts._replace(netloc=host).geturl(), None, {"Accept": ACCEPT}
        )
        login = self.login(host)
        if login:
            secret = base64.b64encode(login.encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {secret}")
        timeout = patience or self.timeout
        for _ in range(1 if patience else ATTEMPTS):
            try:
                with self.opener(host).open(request, timeout=timeout) as response:
                    return response.read(), response.geturl()
            except urllib.error.HTTPError as error:
                if error.code == 404:
                    return None
                problem: object = error
            except (OSError, http.client.HTTPException) as error:
                problem = getattr(error, "reason", error)
        raise Unreachable(host, problem)

    def page(self, location: str) -> list[File]:
        path = unquote(location[len("file://") :]) if location.startswith("file://") else location
        if not path.startswith("/"):
            found = self.get(location) if "://" in location else None
            return parse_page(*found) if found else []
        page = os.path.join(path, "index.html") if os.path.isdir(path) else path
        if os.path.isfile(page):
            with open(page, "rb") as file:
                return parse_page(file.read(), f"file://{page}")
        names = os.listdir(path) if os.path.isdir(path) else []
        return [File(name, f"file://{os.path.join(path, name)}") for name in names]

    def project_page(self, index: str, project: str) -> list[File]:
        try:
            return self.page(f"{index.rstrip('/')}/{normalise(project)}/")
        except Unreachable as failure:
            # An index in a storage bucket, such as PyTorch's, says 403 for a project that it lacks.
            if failure.status == 403 and index != self.main:
                return []
            if index not in self.optional:
                raise
            self.indexes = [other for other in self.indexes if other != index]
            self.notes.append(f"pip's extra index at {host_of(index)} did not answer")
            return []

    def list_files(self, project: str) -> list[File]:
        files = [file for index in self.indexes for file in self.project_page(index, project)]
        files += [file for link in self.links for file in self.page(link)]
        own = re.compile(re.escape(normalise(project)) + r"-\d")
        return [file for file in files if own.match(normalise(file.name)) and file.version]

    def json_releases(self, index: str, project: str) -> dict[str, Any]:
        """The files of each release by PyPI's JSON API, if that is beside the index."""
        if "://" not in index:
            return {}
        try:
            found = self.get(f"{index.rstrip('/').rsplit('/', 1)[0]}/pypi/{project}/json")
        except Unreachable as failure:
            if failure.status == 403:
                return {}
            raise
        if not found or not found[0].startswith(b"{"):
            return {}
        return dict(json.loads(found[0]).get("releases", {}))

    def days(self, project: str) -> dict[str, str]:
        """When each release first appeared. An HTML-only mirror may have PyPI's JSON API."""
        days: dict[str, str] = {}
        uploads = [(file.version, file.day) for file in self.files(project) if file.day]
        for index in [] if uploads else self.indexes:
            for version, files in self.json_releases(index, project).items():
                uploads += [(version, file["upload_time"][:10]) for file in files]
        for version, day in uploads:
            days[version] = min(day, days.get(version, day))
        if not days and any(not file.url.startswith("file:") for file in self.files(project)):
            raise Failure(
                f"the index does not say when {project} was released, which --exclude-newer needs",
                "use an index that does, such as PyPI, or pin the versions with --with",
            )
        return days
