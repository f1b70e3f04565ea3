"""What the installer tells the client. Each line of output is a JSON object."""

from __future__ import annotations

import json


class Failure(Exception):
    """The reason, and what to do about it."""

    def __init__(self, reason: str, advice: str | None = None) -> None:
        super().__init__(reason)
        self.advice = advice


class DiskFull(Failure):
    def __init__(self) -> None:
        super().__init__(
            "the disk is full", "free some space; 'repro gc' removes earlier environments"
        )


def say(**message: object) -> None:
    """Report progress, or a part of the answer."""
    print(json.dumps(message) + "\n", end="", flush=True)  # in one piece, as threads share this
