"""installer.py REQUEST: build a layer with pip, or rank Pythons by the wheels that they have.

Each line of output is a JSON object: progress, or a part of the answer.
"""

from __future__ import annotations

import json
import os
import re
import sys
from typing import Any
from urllib.parse import unquote

from layer import Layer, say
from package_index import Failure, Index
from releases import Catalogue, find_pip


def secrets(request: dict[str, Any]) -> list[str]:
    settings = " ".join([*request["pip"].values(), *request["requirements"], *os.environ.values()])
    found = [login.split(":")[-1] for login in re.findall(r"://([^/\s]*)@", settings)]
    found += re.findall(r"://[^\s?]*\?([^\s#]+)", settings)
    return [
        spelling for secret in found for spelling in (secret, unquote(secret)) if len(spelling) > 3
    ]


def rank(index: Index, request: dict[str, Any]) -> None:
    """Pythons that have the newest wheels come first; ties keep the order that was asked."""
    find_pip(index)
    catalogue = Catalogue(index, request)
    wheels = {
        python: [
            catalogue.newest_wheel(text, python, request["allow_source"])
            for text in request["requirements"]
        ]
        for python in request["rank"]
        if catalogue.allows(request["requires_python"] or "", python)
    }
    if not wheels:
        raise Failure(
            f"the script needs Python {request['requires_python']}", "name an image that has it"
        )
    usable = {python: found for python, found in wheels.items() if None not in found}

    def behind(python: str) -> int:
        rows = zip(usable[python], zip(*usable.values()))
        return sum(
            any(other and (not own or other > own) for other in others) for own, others in rows
        )

    say(pythons=sorted(usable, key=behind))


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        request = json.load(file)
    index = Index(request["pip"])
    try:
        if "rank" in request:
            rank(index, request)
        else:
            Layer(index, request).build()
    except (Failure, OSError, ValueError) as error:
        reason = str(error)
        for secret in secrets(request):
            reason = reason.replace(secret, "****")
        say(error=reason[:600], advice=getattr(error, "advice", None))
        sys.exit(1)


if __name__ == "__main__":
    main()
