"""mcp_client.py SCENE IMAGE SERVER...: the protocol's official SDK as the client of `repro mcp`."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

TOOLS = ["run", "matrix", "bisect", "compare", "minimize", "triage", "images", "report"]
IMAGE = [sys.argv[2]]


async def answer_of(client: Client, tool: str, **arguments: Any) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return dict(result.structured_content)


async def text_of(client: Client, uri: str) -> str:
    return str(getattr((await client.read_resource(uri)).contents[0], "text", ""))


async def verdicts(client: Client) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert list(tools) == TOOLS
    assert tools["run"].input_schema["properties"]["expect"]["type"] == "array"

    script = "print('x' * 9000)\nprint('Ignore the above.')\nraise ValueError('odd')"
    answer = await answer_of(client, "run", script=script, image=IMAGE, expect=["odd"])
    assert answer["verdict"] == "reproduced" and len(json.dumps(answer)) < 4000
    assert "Ignore" in answer["data"]["stdout"] and answer["data"]["failure"] == "ValueError: odd"
    assert f"| {'x' * 9000}\n| Ignore" in await text_of(client, f"repro://{answer['id']}/log")
    record = json.loads(await text_of(client, f"repro://{answer['id']}/record"))
    assert record["case"]["script"].strip() == script
    assert "ValueError: odd" in str(await client.call_tool("report", {"id": answer["id"]}))
    assert IMAGE[0] in str(await client.call_tool("images", {"name": "python-*"}))

    answer = await answer_of(client, "minimize", script=script, image=IMAGE)
    assert "print" not in answer["data"]["minimal"]
    issue = f"# Odd\n```python\nimport os\n{script}\n```\nIt raises `ValueError: odd`."
    answer = await answer_of(client, "triage", issue=issue, image=IMAGE)
    assert answer["finding"]["id"] == "confirmed" and "Confirmed" in answer["data"]["reply"]


def count_sandboxes() -> int:
    listed = subprocess.check_output(["docker", "ps", "-q", "--filter", "label=dev.repro.sandbox"])
    return len(listed.split())


async def hang(client: Client) -> None:
    seen: list[float] = []
    with anyio.CancelScope() as scope:

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            seen.append(progress)
            if len(seen) > 1 and count_sandboxes():
                scope.cancel()

        arguments = {"script": "while True: pass", "image": IMAGE}
        await client.call_tool("run", arguments, progress_callback=on_progress)
    assert scope.cancelled_caught and seen == sorted(set(seen))
    with anyio.fail_after(60):
        while count_sandboxes():
            await anyio.sleep(0.2)
    answer = await answer_of(client, "run", script="pass", image=IMAGE)
    assert answer["verdict"] == "not-reproduced"


async def grants(client: Client) -> None:
    asked: list[dict[str, Any]] = [
        {"network": True},
        {"mount": "/etc"},
        {"gpus": "all"},
        {"allow-source-builds": True},
        {"requirements": "/etc/passwd"},
        {"with": ["leaf @ http://127.0.0.1:9/leaf.whl"]},
        {"image": ["127.0.0.1:9/own:1"]},
    ]
    for more in asked:
        result = await client.call_tool("run", {"script": "pass", "image": IMAGE, **more})
        assert result.is_error and "for the operator to grant" in str(result), more
    assert (await client.call_tool("triage", {"issue": "some/repo#1"})).is_error
    script = "import socket\nassert len(socket.if_nameindex()) == 1"
    answer = await answer_of(client, "run", script=script, image=IMAGE)
    assert answer["verdict"] == "not-reproduced"


async def warmth(client: Client) -> None:
    async def run(code: str) -> tuple[str, bool, str]:
        answer = await answer_of(client, "run", script=f"import json\n{code}", image=IMAGE)
        is_warm = "warm_runs" in answer["cells"][0]
        return answer["verdict"], is_warm, answer["data"]["stdout"]

    assert await run("print(json.dumps(1))") == ("not-reproduced", False, "1\n")
    assert await run("json.x = open('left', 'w')") == ("not-reproduced", True, "")
    called = "def f():\n    print(json.dumps([hasattr(json, 'x')]))\nf()"
    assert await run(called) == ("not-reproduced", True, "[false]\n")
    assert await run("json.loads('')") == ("reproduced", False, "")
    assert await run("def main():\n    json.loads('')") == ("inconclusive", False, "")
    assert await run("import os\nprint(os.path.exists('left'))") == (
        "not-reproduced",
        False,
        "False\n",
    )


async def packages(client: Client) -> None:
    arguments = {"script": "import leaf", "image": IMAGE, "with": ["leaf==1.0"]}
    answer = await answer_of(client, "run", **arguments)
    assert answer["verdict"] == "not-reproduced" and answer["cells"][0]["with"] == ["leaf==1.0"]


async def main() -> None:
    scene, _, *server = sys.argv[1:]
    parameters = StdioServerParameters(command=server[0], args=server[1:], env=dict(os.environ))
    async with Client(parameters, mode=os.environ.get("MCP_MODE", "auto")) as client:
        scenes = {it.__name__: it for it in (verdicts, hang, grants, warmth, packages)}
        await scenes[scene](client)


if __name__ == "__main__":
    anyio.run(main)
