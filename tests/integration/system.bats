#!/usr/bin/env bats
# --system, with made-up packages. tests/wheels has more: real packages, and unusual mirrors.

# shellcheck source=tests/system.bash
. "$BATS_TEST_DIRNAME/../system.bash"

@test "a system package comes from the host's mirror, is recorded and cached, and leaves no credential" {
	# This machine runs another distribution, whose mirror has Debian beside it.
	host_sources "deb http://user:sesame@$APT/ubuntu jammy main"
	script 'import subprocess' 'subprocess.run(["greet"], check=True)' 'print(open("/usr/share/greet-saw").read())'
	http_proxy=http://user:sesame@$APT gives not-reproduced bug.py --image "$SLIM" --system greet
	contains "$(cell .stdout)" $'greet 2.0\n0\nlo\n'
	equals "$(cell '.environment.system | tojson')" \
		'{"chosen":["greet"],"packages":["greet"],"installed":{"greet":"2.0","words-t64":"1:3"}}'
	equals "$(cell .environment.image_id)" "$(docker inspect --format '{{.Id}}' "$SLIM")"
	contains "$(cat "$APT_REQUESTS")" "/debian/greet.deb proxy-login"
	local copy
	copy=$(copies)
	lacks "$record $(cat ../stderr "$XDG_DATA_HOME"/repro/system/*/*; docker inspect "$copy"; docker history --no-trunc "$copy")" sesame

	: >"$APT_REQUESTS"
	contains "$(repro report --no-check)" "--system greet"
	repro pack -o ../bug.repro
	answers 0 replay ../bug.repro
	contains "$(cell .stdout)" "greet 2.0"
	equals "$(repro shell -- greet </dev/null)" "greet 2.0"
	[ ! -s "$APT_REQUESTS" ]
	repro gc
	run ! docker inspect "$copy"
}

@test "a mistyped system package is named, and never taken for a pattern or an option" {
	run repro run bug.py --image "$SLIM" --system dash-
	contains "$output" "'dash-' is not the name"
	gives inconclusive bug.py --image "$SLIM" --system gre.t
	because install "has no package 'gre.t'; did you mean 'greet'?"
	equals "$(copies)" ""
}

@test "without Docker a system package is this machine's, and one that it lacks is named" {
	needs_bwrap
	script 'print(1)'
	gives inconclusive bug.py --engine bwrap --image "$SYSTEM_PYTHON" --system dash --system greet
	because install "it lacks greet"
	contains "$(cell .next)" "sudo apt-get install greet"
	gives not-reproduced bug.py --engine bwrap --image "$SYSTEM_PYTHON" --system dash
	equals "$(cell .environment.system.installed.dash)" "$(dpkg-query -W -f '${Version}' dash)"
}
