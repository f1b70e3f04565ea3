#!/usr/bin/env bats
# repro mcp, with the protocol's official Python SDK as its client, and with raw lines.
# shellcheck disable=SC2119 # helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

HELLO='{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}'

# client SCENE
client() {
	"$LAB_CACHE/tools/bin/python" "$LAB_SOURCE/tests/lab/mcp_client.py" "$1" "$PYTHON" "$REPRO" mcp
	wait_until 30 no_sandboxes
}

@test "a client lists the tools, and gets short verdicts with the rest as resources" {
	client verdicts
}

@test "a cell names the packages that the caller added" {
	serve_index
	client packages
}

@test "a hang sends progress, and is cancelled" {
	client hang
}

@test "a caller is refused the network and all else, under the older handshake too" {
	MCP_MODE=legacy client grants
}

@test "a clean script is answered warm, and any other by a cold run" {
	client warmth
}

@test "a malformed or oversized message gets the protocol's error, and the server goes on" {
	script 'print(1)'
	gives not-reproduced bug.py -i "$PYTHON"
	run -0 repro mcp < <(
		printf '%s\n' '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' \
			'{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"1900-01-01"}}}' \
			"$HELLO" '{"jsonrpc":' $'\xff\xfe' '' '[]' '{"jsonrpc":"2.0","id":3,"method":"absent"}' \
			'{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"shell"}}' \
			'{"jsonrpc":"2.0","id":5,"method":"resources/read","params":{"uri":"repro://'"$(recorded .id)"'/record"}}'
		head -c 5M /dev/zero | tr '\0' x
		printf '\n%s\r\n' '{"jsonrpc":"2.0","id":6,"method":"ping"}'
	)
	equals "$(jq -r '"\(.id):\(.error.code)"' <<<"$output" | xargs)" \
		"1:-32602 2:-32022 0:null null:-32700 null:-32700 null:-32600 3:-32601 4:-32602 5:-32602 null:-32600 6:null"
}

@test "nothing outlives a server that is killed" {
	mkfifo ../input
	"$REPRO" mcp <>../input >/dev/null 3>&- &
	started+=($!)
	printf '%s\n' "$HELLO" \
		'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":{"script":"while True: pass","image":["'"$PYTHON"'"]}}}' >../input
	has_sandboxes() { ! no_sandboxes; }
	wait_until 60 has_sandboxes
	kill -9 "${started[0]}"
	wait_until 30 no_sandboxes
}
