"""github_server.py FOLDER: as much of GitHub's REST API as triage uses, on loopback.

FOLDER/state.json is read for each request, so a test can change it:
  issues    a list, as the API gives them; each one's comments are under "thread", and its history
            under "events". Its "repository" is a/b unless given. If it was transferred, "was" is
            its old OWNER/NAME#NUMBER; with "moving", that happens just after it is next read
  roles     from a login to its role in every repository; anyone else may only read
  public    the API's address as the answers give it, if that is not this server's
  faults    each answers the next `times` requests whose "METHOD /path" has its `match`, with its
            `status`, `headers` and `message`; with status 0 it hangs up
  token     the one that is valid
  actions   true if that token is a workflow's, which may not ask who it is
The files of FOLDER/files are served under /files/.
The port is written to FOLDER/port, and each request to FOLDER/requests.
"""

import contextlib
import json
import re
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

FOLDER = Path(sys.argv[1])
STATE = FOLDER / "state.json"
ROLES = ["read", "triage", "write", "maintain", "admin"]
ISSUES = re.compile(
    r"/repos/(?P<repository>[^/]+/[^/]+)/issues"
    r"(?:/comments/(?P<comment>\d+)|/(?P<number>\d+)(?:/(?P<part>comments|events))?)?"
)


def name_of(issue: dict[str, Any]) -> str:
    if issue.get("moving"):
        return str(issue["was"])
    return f"{issue.get('repository', 'a/b')}#{issue['number']}"


def path_of(issue: dict[str, Any]) -> str:
    return "/repos/" + name_of(issue).replace("#", "/issues/")


def permission_of(role: str) -> dict[str, Any]:
    """The older `permission` field knows neither triage nor maintain."""
    older = {"triage": "read", "maintain": "write"}.get(role, role)
    flags = ["pull", "triage", "push", "maintain", "admin"]
    granted = {flag: rank <= ROLES.index(role) for rank, flag in enumerate(flags)}
    return {"permission": older, "role_name": role, "user": {"permissions": granted}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    state: dict[str, Any]

    def log_message(self, *_: Any) -> None:
        pass

    def reply(self, status: int, body: Any, headers: dict[str, str] | None = None) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(data)), **(headers or {})}.items():
            self.send_header(name, value.replace("SOON", str(int(time.time()) + 1)))
        self.end_headers()
        self.wfile.write(data)

    def send_file(self, file: Path) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(file.stat().st_size))
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # the client hangs up on a large one
            self.wfile.write(file.read_bytes())

    def page(self, items: list[Any]) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        links = [
            f"<http://{self.headers['Host']}{url.path}?{urlencode({**query, 'page': page})}>; "
            f'rel="{name}"'
            for name, page in (("prev", number - 1), ("next", number + 1))
            if 0 <= (page - 1) * size < len(items)
        ]
        self.reply(200, items[(number - 1) * size : number * size], {"link": ", ".join(links)})

    def fail_as_told(self) -> bool:
        for fault in self.state.get("faults", []):
            if fault.get("times", 1) and fault["match"] in f"{self.command} {self.path}":
                fault["times"] = fault.get("times", 1) - 1
                STATE.write_text(json.dumps(self.state))
                if fault["status"]:
                    message = {"message": fault.get("message", "")}
                    self.reply(fault["status"], message, fault.get("headers"))
                self.close_connection = not fault["status"]
                return True
        return False

    def write_comment(self, thread: list[Any], comment: dict[str, Any], body: bytes) -> None:
        if comment not in thread:
            thread.append(comment)
        comment["body"] = json.loads(body)["body"]
        STATE.write_text(json.dumps(self.state))
        self.reply(201 if self.command == "POST" else 200, comment)

    def shown(self, issue: dict[str, Any]) -> dict[str, Any]:
        api = self.state.get("public", f"http://{self.headers['Host']}")
        hidden = ("thread", "events", "repository", "was", "moving")
        return {
            "state": "open",
            "user": {"login": "reporter"},
            **{key: value for key, value in issue.items() if key not in hidden},
            "number": int(name_of(issue).partition("#")[2]),
            "comments": len(issue.get("thread", [])),
            "comments_url": f"{api}{path_of(issue)}/comments",
        }

    def login(self) -> str:
        return "github-actions[bot]" if self.state.get("actions") else "maintainer"

    def serve_issue(self, issue: dict[str, Any], part: str | None, body: bytes) -> None:
        thread = issue.setdefault("thread", [])
        if part == "events":
            return self.page(issue.get("events", []))
        if part == "comments" and self.command == "POST":
            new = {"id": time.time_ns() // 1000, "user": {"login": self.login()}}
            return self.write_comment(thread, new, body)
        if part == "comments":
            return self.page(thread)
        shown = self.shown(issue)
        if issue.pop("moving", False):
            STATE.write_text(json.dumps(self.state))
        return self.reply(200, shown)

    def serve_issues(self, found: re.Match[str], body: bytes) -> None:
        issues = self.state["issues"]
        here = [one for one in issues if name_of(one).startswith(f"{found['repository']}#")]
        asked = f"{found['repository']}#{found['number']}"
        if not found["number"] and not found["comment"]:
            labels = dict(parse_qsl(urlsplit(self.path).query)).get("labels", "")
            wanted = set(filter(None, labels.split(",")))
            shown = [self.shown(one) for one in here if wanted <= set(one.get("labels", []))]
            return self.page([one for one in shown if one["state"] == "open"])
        for issue in here:
            if name_of(issue) == asked:
                return self.serve_issue(issue, found["part"], body)
            for comment in issue.get("thread", []):
                if str(comment["id"]) == found["comment"]:
                    return self.write_comment(issue["thread"], comment, body)
        # GitHub redirects a transferred issue, but not its comments or its events.
        for issue in issues:
            if issue.get("was") == asked and not found["part"]:
                return self.reply(301, {}, {"Location": path_of(issue)})
        return self.reply(404, {"message": "Not Found"})

    def route(self, body: bytes) -> None:
        path = urlsplit(self.path).path
        if found := ISSUES.fullmatch(path):
            self.serve_issues(found, body)
        elif found := re.fullmatch(r"/repos/[^/]+/[^/]+/collaborators/([^/]+)/permission", path):
            self.reply(200, permission_of(self.state.get("roles", {}).get(found[1], "read")))
        elif path.startswith("/files/") and (file := FOLDER / "files" / Path(path).name).is_file():
            self.send_file(file)
        elif path != "/user":
            self.reply(404, {"message": "Not Found"})
        elif self.state.get("actions"):
            self.reply(403, {"message": "Resource not accessible by integration"})
        else:
            self.reply(200, {"login": self.login()})

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = self.headers.get("Authorization")
        with (FOLDER / "requests").open("a") as log:
            print(self.command, self.path, given, file=log)
        self.state = json.loads(STATE.read_text())
        if not self.headers.get("User-Agent"):
            self.reply(403, {"message": "Request forbidden by administrative rules"})
        elif (given or body) and given != f"Bearer {self.state.get('token')}":
            self.reply(401, {"message": "Bad credentials"})
        elif not self.fail_as_told():
            self.route(body)

    do_GET = do_POST = do_PATCH = answer


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
(FOLDER / "port").write_text(str(server.server_port))
server.serve_forever()
