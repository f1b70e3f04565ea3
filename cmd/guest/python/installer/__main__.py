"""python -m installer REQUEST: do the task that the request names."""

from __future__ import annotations

import errno
import json
import os
import re
import sys
from typing import Any
from urllib.parse import unquote

from .index import Index
from .layer import build_wheels, install, remove
from .offline_build import build_orders
from .questions import list_releases, rank
from .report import DiskFull, Failure, say

TASKS = {
    "install": install,
    "build": build_wheels,
    "build-orders": build_orders,
    "remove": remove,
    "rank": rank,
    "list": list_releases,
}


def secrets(request: dict[str, Any]) -> list[str]:
    given = [*request["pip"].values(), *request["indexes"], *request["requirements"]]
    settings = " ".join([*given, *os.environ.values()])
    found = [login.split(":")[-1] for login in re.findall(r"://([^/\s]*)@", settings)]
    found += re.findall(r"://[^\s?]*\?([^\s#]+)", settings)
    return [
        spelling for secret in found for spelling in (secret, unquote(secret)) if len(spelling) > 3
    ]


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        request = json.load(file)
    try:
        TASKS[request["task"]](Index(request), request)
    except (Failure, OSError, ValueError) as raised:
        is_full = getattr(raised, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        error = DiskFull() if is_full else raised
        reason = str(error)
        for secret in secrets(request):
            reason = reason.replace(secret, "****")
        say(error=reason[:600], advice=getattr(error, "advice", None))
        sys.exit(1)


if __name__ == "__main__":
    main()
