"""agents.py REPRO IMAGE: a second call of `repro mcp` in a warm PyTorch, beside a cold run."""

import json
import statistics
import subprocess
import sys
import time

from bench import compare

ROUNDS = 5
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}


def call(server: "subprocess.Popen[str]", image: str, size: int, is_cold: bool) -> float:
    script = f"import torch\ndef f(x):\n    return x.sum()\nprint(f(torch.ones({size})))"
    arguments = {"script": script, "cold": is_cold}
    params = {"name": "run", "arguments": {**arguments, "image": [image]}, "_meta": META}
    assert server.stdin and server.stdout
    start = time.perf_counter()
    request = {"jsonrpc": "2.0", "id": size, "method": "tools/call", "params": params}
    print(json.dumps(request), file=server.stdin, flush=True)
    answer = json.loads(server.stdout.readline())["result"]
    assert answer["structuredContent"]["data"]["stdout"] == f"tensor({size}.)\n", answer
    return time.perf_counter() - start


def main(repro: str, image: str) -> bool:
    with subprocess.Popen(
        [repro, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        # The first call of each kind pulls the image, or starts the warm sandbox.
        cold = [call(server, image, 1 + size, True) for size in range(ROUNDS + 1)][1:]
        warm = [call(server, image, 10 + size, False) for size in range(2)][1:]
    return compare("mcp: second call", warm[0], "a cold one", statistics.median(cold), 0.33)


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
