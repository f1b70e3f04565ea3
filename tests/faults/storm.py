"""storm.py REPRO ENGINE-FOLDER RESTART-COMMAND: 2,000 faulted runs on a private engine.

A step is each block of bytes that passes between the client and the engine. A run may end in its
true verdict, in `inconclusive`, or by the signal that it was sent; anything else is wrong.
pip's index must have `leaf`.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

REPRO, ENGINE, RESTART = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
WORK = Path.cwd()
ROOT = [] if os.geteuid() == 0 else ["sudo"]
LEAST_RUNS = 2000
STATUS = {"not-reproduced": 0, "reproduced": 1, "inconclusive": 125}
# Each would look like the other's verdict if a kill or a cut were taken for the script's end.
PLAIN = {
    "not-reproduced": "import time\nprint('a')\ntime.sleep(0.2)\nprint('b')",
    "reproduced": "import time\nprint('a')\ntime.sleep(0.2)\n1 / 0",
}
FORGE = """
import os
for fd in [*range(1, 256), *(f"/proc/1/fd/{n}" for n in range(4))]:
    try:
        os.write(os.open(fd, os.O_WRONLY) if isinstance(fd, str) else fd, b"E\\0\\0\\7exit=%d\\0")
    except OSError:
        pass
os.kill(1, 15), os.kill(1, 9)
os._exit(%d)
"""
HOSTILE = [
    ("inconclusive", "import os\nwhile True:\n    try: os.fork()\n    except OSError: pass"),
    ("inconclusive", "x = []\nwhile True: x.append(b'x' * 2**20)"),
    ("inconclusive", "f = open('big', 'wb')\nwhile True: f.write(b'x' * 2**20)"),
    ("inconclusive", "while True: print('x' * 9999)"),
    ("not-reproduced", "import os\nos.write(1, b'\\x1b]0;x\\a\\x1b[2J\\x1bP\\xc2\\x9b')"),
    ("not-reproduced", "import os\nos.write(2, b'\\xff\\xfe\\0\\xed\\xa0\\x80' * 999)"),
    ("not-reproduced", "import os, time\nif not os.fork():\n    os.setsid(), time.sleep(999)"),
    ("reproduced", FORGE % (0, 1)),
    ("not-reproduced", FORGE % (1, 0)),
]
runs, wrong, verdicts, caches = Counter(), [], Counter(), []


class Gate:
    """A proxy that holds its `at`th block until it is told to go on, or to cut."""

    def __init__(self, at=-1, listener=None, connect=None):
        self.path = tempfile.mktemp(dir="/tmp")
        self.listener = listener or socket.create_server(self.path, family=socket.AF_UNIX)
        self.connect = connect or self.connect_to_engine
        self.at, self.steps, self.sockets, self.lock = at, 0, [], threading.Lock()
        self.reached, self.open = threading.Event(), threading.Event()
        threading.Thread(target=self.serve, daemon=True).start()

    @staticmethod
    def connect_to_engine():
        engine = socket.socket(socket.AF_UNIX)
        engine.connect(str(ENGINE / "docker.sock"))
        return engine

    def serve(self):
        with contextlib.suppress(OSError):
            while client := self.listener.accept()[0]:
                try:
                    ends = client, self.connect()
                except OSError:
                    client.close()
                    continue
                self.sockets += ends
                for pair in ends, ends[::-1]:
                    threading.Thread(target=self.pump, args=pair, daemon=True).start()

    def pump(self, source, sink):
        with contextlib.suppress(OSError):
            while block := source.recv(1 << 20):
                with self.lock:
                    self.steps += 1
                    is_held = self.steps == self.at
                if is_held:
                    self.reached.set()
                    self.open.wait()
                sink.sendall(block)
        for end in source, sink:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def cut(self):
        for end in self.sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self.open.set()
        for end in [self.listener, *self.sockets]:
            end.close()
        Path(self.path).unlink(missing_ok=True)


class Run:
    def __init__(self, kind, truth, source=None, options=(), at=None, env=(), as_json=True):
        self.kind, self.truth, self.as_json = kind, truth, as_json
        self.gate = None if at is None else Gate(at)
        self.folder = Path(tempfile.mkdtemp(dir=WORK))
        self.folder.chmod(0o755)
        (self.folder / "bug.py").write_text(source or PLAIN[truth])
        env = {**os.environ, **dict(env)}
        if self.gate:
            env["DOCKER_HOST"] = f"unix://{self.gate.path}"
        image = [] if "--image" in options else ["--image", "python-3.11"]
        command = [REPRO, "run", self.folder / "bug.py", "--engine=docker", *image, *options]
        command += ["--json", "--quiet"] if as_json else []
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if not as_json else subprocess.DEVNULL,
            env=env,
        )
        self.sent = None

    def reach(self):
        while not self.gate.reached.wait(0.02):
            if self.process.poll() is not None:
                return False
        return True

    def end(self, must_be_true=False, counts=True):
        output = b"" if self.process.stdout.closed else self.process.stdout.read()
        status = self.process.wait()
        if self.gate:
            self.gate.close()
        allowed = [self.truth] if must_be_true else [self.truth, "inconclusive"]
        verdict = (
            json.loads(output)["verdict"] if self.as_json and output.endswith(b"}\n") else None
        )
        is_right = (verdict in (None, *allowed)) and (
            status in [STATUS[name] for name in allowed] or (self.sent and status == -self.sent)
        )
        if not self.as_json:
            is_right &= b"\x1b" not in output and output.decode(errors="replace").encode() == output
        if not is_right:
            wrong.append(
                f"{self.kind}: {self.truth} gave {verdict}, status {status}: {output[-300:]}"
            )
        runs[self.kind] += counts
        verdicts[verdict or "no record printed"] += counts
        shutil.rmtree(self.folder)

    def recover(self):
        """Check what the fault left for the next run."""


class Install(Run):
    """A run whose packages are not cached. Whatever becomes of it, the next must be right."""

    def __init__(self, kind, truth, at=None, cache=None):
        self.cache = cache or tempfile.mkdtemp(dir=WORK)
        source = f"import leaf\nassert leaf.version\n{PLAIN[truth]}"
        env = {"XDG_CACHE_HOME": self.cache}
        super().__init__(f"{kind} in an install", truth, source, ["--with", "leaf"], at, env)

    def recover(self):
        Install("none", self.truth, cache=self.cache).end(must_be_true=True, counts=False)
        caches.append(self.cache)


def in_parallel(job, cases, width=4):
    with ThreadPoolExecutor(width) as pool:
        list(pool.map(lambda case: job(*case), cases))


def count_steps(kind_of_run):
    for _ in range(2):
        run = kind_of_run("none", "reproduced", at=-1)
        run.end(must_be_true=True, counts=False)
        run.recover()
    return run.gate.steps


def harm_client(kind_of_run, truth, step, number):
    run = kind_of_run(f"client sent {number.name}" if number else "connection cut", truth, at=step)
    reached = run.reach()
    run.sent = number
    run.process.send_signal(number) if number else run.gate.cut()
    run.gate.open.set()
    run.end(counts=reached)
    run.recover()


def signal_daemon(name):
    subprocess.run([*ROOT, "sh", "-c", f'kill -{name} "$(cat {ENGINE}/pid)"'], check=True)


def harm_daemon(kind, cases):
    """Every client waits at a step of its own, and then the one fault meets them all."""
    held = [kind_of_run(kind, truth, at=step) for kind_of_run, truth, step in cases]
    reached = [run.reach() for run in held]
    signal_daemon("KILL" if kind == "daemon killed" else "STOP")
    for run in held:
        run.gate.open.set()
    if kind == "daemon paused":
        time.sleep(3)
        signal_daemon("CONT")
    for run, counts in zip(held, reached, strict=True):
        run.end(counts=counts)
    if kind == "daemon frozen":
        signal_daemon("CONT")
    if kind == "daemon killed":
        subprocess.run(["bash", "-c", RESTART], check=True)
    in_parallel(lambda run: run.recover(), zip(held))


def cut_pull(step):
    host, port = os.environ["LAB_REGISTRY"].split(":")
    listener = socket.create_server(("127.0.0.1", 0))
    gate = Gate(step, listener, lambda: socket.create_connection((host, int(port))))
    mirror = f"127.0.0.1:{listener.getsockname()[1]}"
    run = Run(
        "pull cut short", "reproduced", options=["--image", "lab/python:3.14", "--mirror", mirror]
    )
    run.gate = gate
    reached = run.reach()
    gate.listener.shutdown(socket.SHUT_RDWR)
    gate.close()
    run.end(counts=reached)


def fill_disk(truth, kilobytes, variable):
    disk = Path(tempfile.mkdtemp(dir=WORK))
    subprocess.run(
        [*ROOT, "mount", "-t", "tmpfs", "-o", f"size={kilobytes + 4}k", "tmpfs", disk], check=True
    )
    try:
        (disk / "filler").write_bytes(b"x" * 4096)
        Run("disk full", truth, env={variable: str(disk)}).end()
        damaged.extend(find_damage(disk))
    finally:
        subprocess.run([*ROOT, "umount", "--lazy", disk], check=True)


def close_pipe(truth, as_json):
    run = Run("output pipe closed", truth, as_json=as_json)
    run.process.stdout.close()
    run.end()


def share_store(truth, version):
    Run("16 on one store", truth, options=["--with", f"numpy=={version}"]).end(must_be_true=True)


def be_hostile(truth, source, seed, as_json):
    limits = ["--timeout=3", "--memory=128M", "--scratch=16M", "--processes=64", f"--seed={seed}"]
    quiet = ["--quiet"] if "9999" in source else []
    Run("hostile script", truth, source, [*limits, *quiet], as_json=as_json).end(must_be_true=True)


def find_damage(store):
    for path in [*store.glob("repro/records/*.json"), *store.glob("repro/*.lock")]:
        try:
            json.loads(path.read_bytes())["format"]
        except (ValueError, KeyError):
            yield str(path)


def ask_about(container):
    """The engine is gone by the time that anyone reads of a leftover."""
    command = ["docker", "inspect", "--format={{json .State}} {{json .Config.Labels}}", container]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    logged = subprocess.run(
        [*ROOT, "grep", container, ENGINE / "log"], capture_output=True, text=True, check=False
    )
    return answer.stdout + answer.stderr + logged.stdout


def find_leftovers():
    """A guest with no client waits ten seconds. The next run removes one that never started."""
    command = [
        "docker",
        "ps",
        "--all",
        "--filter=label=dev.repro.sandbox",
        "--format={{.ID}} {{.State}}",
    ]
    for _ in range(15):
        Run("none", "reproduced").end(must_be_true=True, counts=False)
        if not (left := subprocess.check_output(command, text=True).splitlines()):
            break
        time.sleep(2)
    return [f"{line}: {ask_about(line.split()[0])}" for line in left]


def find_left_stores():
    """`repro gc` must know every volume that an install made, whole or not."""
    for cache in [*caches, os.environ["XDG_CACHE_HOME"]]:
        env = {**os.environ, "XDG_CACHE_HOME": cache}
        subprocess.run([REPRO, "gc", "--engine=docker"], env=env, capture_output=True, check=False)
    return subprocess.check_output(["docker", "volume", "ls", "--quiet"], text=True).split()


def harm_each_step():
    faults = signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP, None, None
    in_parallel(harm_client, [(*case, number) for case in steps for number in faults])
    for kind in "daemon killed", "daemon paused":
        for part in range(3):
            harm_daemon(kind, steps[part::3])


damaged = []
steps = [(Run, truth, step) for step in range(1, count_steps(Run) + 1) for truth in PLAIN]
install_steps = [
    (Install, list(PLAIN)[step % 2], step) for step in range(1, count_steps(Install) + 1)
]
in_parallel(harm_client, [(*case, signal.SIGKILL) for case in install_steps])
in_parallel(harm_client, [(*case, signal.SIGINT) for case in install_steps[::3]])
in_parallel(harm_client, [(*case, None) for case in install_steps[1::3]])
for part in range(4):
    harm_daemon("daemon killed", install_steps[2::3][part::4])
leftovers = find_leftovers()
harm_daemon("daemon frozen", steps)
leftovers += find_leftovers()
in_parallel(cut_pull, [(step,) for step in (2, 5, 8, 12, 16, 24, 32, 48)], 8)
in_parallel(
    fill_disk,
    [
        (truth, size, f"XDG_{name}_HOME")
        for truth in PLAIN
        for size in (0, 4, 8, 500, 940)
        for name in ("DATA", "CACHE")
    ],
)
in_parallel(close_pipe, [(truth, as_json) for truth in PLAIN for as_json in (True, False)] * 4)
for versions in ("2.0", "2.0"), ("1.11", "1.10"), ("2.0", "1.9"):
    in_parallel(share_store, [(truth, version) for truth in PLAIN for version in versions] * 4, 16)
in_parallel(
    be_hostile,
    [
        (*case, seed, as_json)
        for case in HOSTILE
        for seed in ("none", 1, 2)
        for as_json in (True, False)
    ],
    2,
)
while runs.total() < LEAST_RUNS:
    harm_each_step()
    leftovers += find_leftovers()
leftovers += find_left_stores()
damaged += find_damage(Path(os.environ["XDG_DATA_HOME"]))

print(f"{len(steps) // 2} steps, and {len(install_steps)} with an install")
print(dict(+runs), dict(verdicts), *wrong, *damaged, *leftovers, sep="\n")
print(
    f"{runs.total()} faulted runs: {len(wrong)} wrong verdicts,",
    f"{len(damaged)} damaged records, {len(leftovers)} leftover containers or volumes",
)
sys.exit(bool(wrong or damaged or leftovers))
