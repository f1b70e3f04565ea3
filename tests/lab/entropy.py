"""Print a line for each source of variation between runs. Lines that stay equal are controlled."""

import importlib
import importlib.util
import multiprocessing
import os
import random
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
from multiprocessing.connection import Connection
from typing import Any, Callable  # noqa: UP035


def say(name: str, value: object) -> None:
    print(name, str(value).replace(" ", ""), flush=True)


def work(pipe: Connection) -> None:
    pipe.send((random.getrandbits(24), os.urandom(3).hex()))


def two_workers(method: str) -> object:
    context: Any = multiprocessing.get_context(method)
    ends = [context.Pipe() for _ in "ab"]
    for _, theirs in ends:
        context.Process(target=work, args=[theirs]).start()
    first, second = (ours.recv() for ours, _ in ends)
    assert first[0] != second[0] and first[1] != second[1], "siblings draw alike"
    return first, second


def in_threads(action: Callable[[int], None]) -> None:
    threads = [threading.Thread(target=action, args=[number]) for number in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)


def from_the_kernel() -> None:
    say("new-generator", random.Random().random())
    say("system-generator", random.SystemRandom().random())
    say("urandom", os.urandom(6).hex())
    say("token", secrets.token_urlsafe(6))
    say("uuid", uuid.uuid4())
    with open("/dev/urandom", "rb") as device:
        say("device", device.read(6).hex())
    with tempfile.TemporaryDirectory() as folder:
        say("temporary", folder)
        for name in "qwertyuiop":
            os.mkdir(f"{folder}/{name}")
        say("listing", "".join(os.listdir(folder)))


def from_the_process() -> None:
    things = [object() for _ in range(50)]
    say("global", random.random())
    say("hash", hash("text"))
    say("text-order", "".join(set("qwertyuiop")))
    say("address", id(things))
    say("object-order", [things.index(thing) for thing in set(things)][:10])
    say("host", socket.gethostname())
    say("pid", os.getpid())


def from_others() -> None:
    draws, order = [""] * 4, []

    def act(number: int) -> None:
        draws[number] = os.urandom(3).hex()
        for _ in range(3):
            order.append(sum(range(300000)) and number)

    say("fork", two_workers("fork"))
    say("spawn", two_workers("spawn"))
    child = [sys.executable, "-c", "import random; print(random.random(), end='')"]
    say("subprocess", subprocess.check_output(child, text=True))
    in_threads(act)
    assert len(set(draws)) == len(draws), "threads draw alike"
    say("thread-draws", draws)
    say("thread-order", order)


def from_libraries() -> None:
    if importlib.util.find_spec("numpy"):
        generators = importlib.import_module("numpy.random")
        say("numpy-global", generators.rand())
        say("numpy-generator", generators.default_rng().random())
        say("numpy-sequence", generators.SeedSequence().entropy)
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        say("torch-global", torch.rand(1).item())
        loader = torch.utils.data.DataLoader(range(9), shuffle=True, num_workers=2)
        say("torch-loader", [batch.item() for batch in loader])
        say("torch-reseed", torch.seed())


if __name__ == "__main__":
    from_the_process()
    from_the_kernel()
    from_others()
    from_libraries()
