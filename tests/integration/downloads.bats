#!/usr/bin/env bats
# --downloads, from a loopback server. Only bubblewrap's sandbox can reach one.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_bwrap
}

# serve_model [SENT]: a server of 100 bytes, of which it sends that many. Sets $url.
serve_model() {
	python3 -c '
import http.server, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "100")
        self.end_headers()
        self.wfile.write(b"w" * int(sys.argv[1]))
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()' "${1:-100}" >../port 2>../requests 3>&- &
	started+=($!)
	wait_until 10 test -s ../port
	url=http://127.0.0.1:$(cat ../port)/model
	script 'import os, pathlib, urllib.request' \
		'cache = pathlib.Path.home() / ".cache/hub"' \
		'if not (cache / "snapshot").exists():' \
		'    cache.mkdir(parents=True)' \
		"    urllib.request.urlretrieve('$url', cache / 'blob')" \
		'    (cache / "snapshot").symlink_to("blob")' \
		"    urllib.request.urlretrieve('$url', 'data.bin')" \
		'print(os.environ.get("HF_HUB_OFFLINE"), os.path.getsize("data.bin"))' \
		'raise ValueError(len((cache / "snapshot").read_text()))'
	offline=(bug.py --engine bwrap -i "$SYSTEM_PYTHON" --downloads --expect 'ValueError: 100')
}

@test "one run downloads, and every verdict comes from an offline one" {
	serve_model
	gives reproduced "${offline[@]}"
	equals "$(cell '"\(.stdout)\(.sandbox.network)"')" $'1 100\nfalse'
	local hash
	hash=$(printf 'w%.0s' {1..100} | sha256sum | cut -c-64)
	equals "$(recorded '.downloads[] | "\(.path) \(.sha256 // .link)"')" \
		"/home/repro/.cache/hub/blob $hash"$'\n/home/repro/.cache/hub/snapshot blob\n'"/workspace/data.bin $hash"
	run -0 repro pack -o ../bug.zip
	contains "$output" --downloads
	[ ! -e data.bin ]

	kill "${started[0]}"
	gives reproduced "${offline[@]}" --seeds 1..4
	equals "$(cell .reproduced)" 4
	run -0 repro minimize "${offline[@]}" -o ../minimal.py
	lacks "$(cat ../minimal.py)" data.bin
	equals "$(grep -c GET ../requests)" 2
}

@test "a download that is cut short is named, and nothing of it is kept" {
	serve_model 40
	run -125 repro run "${offline[@]}"
	contains "$output" "nothing was kept: urllib.error.ContentTooShortError"
	equals "$(find "$XDG_CACHE_HOME/repro" -name '*.tar')" ""
	run -2 repro run "${offline[@]}" --network
}

@test "--save keeps the links that stay within the workspace" {
	script 'import os' 'os.makedirs("hub/snapshot")' 'open("hub/blob", "w").write("weights")' \
		'os.symlink("../blob", "hub/snapshot/model")' 'os.symlink("/workspace/hub/blob", "whole")' \
		'os.symlink("/etc/passwd", "out")' 'os.symlink("../../..", "hub/snapshot/up")' 'os.symlink("hub/../..", "round")'
	gives not-reproduced bug.py --engine bwrap -i "$SYSTEM_PYTHON" --save ../saved
	equals "$(cat ../saved/hub/snapshot/model ../saved/whole) $(find ../saved -type l | wc -l)" "weightsweights 2"
	contains "$(cell '.notes[]')" "of 3"
}
