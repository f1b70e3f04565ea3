#!/usr/bin/env bats
# --system with made-up packages: unusual mirrors, failures, and the life of a cached copy.

# shellcheck source=tests/system.bash
. "$BATS_TEST_DIRNAME/../system.bash"

greets() {
	gives not-reproduced bug.py --image "$SLIM" --system greet "${@:2}"
	equals "$(cell .stdout)" "greet $1"
}

installs() {
	grep -c greet.deb "$APT_REQUESTS"
}

@test "a mirror that lacks the release, is down or is not signed gives way to the image's sources" {
	host_sources "deb http://$APT/mint victoria main" "deb [trusted=yes] http://$APT/forged sid main"
	greets 1.0
	contains "$(cat "$APT_REQUESTS")" /forged/
	host_sources "deb http://127.0.0.1:$(free_port)/debian sid main"
	greets 1.0 --reinstall
}

@test "apt's own proxy and logins are used" {
	host_sources "deb http://$APT/debian sid main"
	echo "machine http://$APT/debian login user password sesame" >../apt/auth.conf.d/lab.conf
	echo "Acquire::http::Proxy \"http://user:sesame@$APT\";" >../apt/apt.conf.d/proxy
	greets 2.0
	contains "$(cat "$APT_REQUESTS")" "/debian/greet.deb proxy-login"
}

@test "each failure says why, shows no credential, and leaves nothing" {
	gives inconclusive bug.py --image "$SLIM" --system needy
	because install "needy : Depends: absent"
	gives inconclusive bug.py --image "$SLIM" --system spoilt
	because install "error processing package spoilt"
	host_sources "deb http://user:sesame@$APT/debian sid main"
	http_proxy=http://user:sesame@127.0.0.1:$(free_port) gives inconclusive bug.py --image "$SLIM" --system greet
	because install "could be read"
	lacks "$record $(cat ../stderr)" sesame
	derive "$SLIM-bare" library/python:3.11-slim "rm /usr/bin/apt-get"
	gives inconclusive bug.py --image "$SLIM-bare" --system greet
	docker rmi "$SLIM-bare"
	because install "the image has no apt"
	equals "$(copies)" ""
}

@test "what the image has needs no copy, and a name may be one that a package provides" {
	script 'print(1)'
	gives not-reproduced bug.py --image "$SLIM" --system dash
	[ ! -s "$APT_REQUESTS" ]
	gives not-reproduced bug.py --image "$SLIM" --system words
	equals "$(cell '.environment.system.installed | tojson')" '{"words-t64":"1:3"}'
}

@test "runs that start together install once; --reinstall and a lost copy install again" {
	local runs=() run first
	for run in 1 2 3; do
		repro run bug.py --image "$SLIM" --system greet >"../run$run" 2>&1 3>&- &
		runs+=($!)
	done
	for run in "${runs[@]}"; do wait "$run"; done
	equals "$(installs)" 1
	first=$(copies)
	answers 0 matrix bug.py --image "$SLIM" --system greet --vary A=1,2 --reinstall
	equals "$(installs)" 2
	run ! docker inspect "$first"
	docker rmi "$(copies)"
	greets 1.0
	equals "$(installs)" 3
}

@test "--drop removes a copy that the command made, and gc leaves one that is in use" {
	answers 0 matrix bug.py --image "$SLIM" --system greet --vary A=1,2 --drop
	equals "$(installs) $(copies)" "1 "
	script 'import time' 'print("ready")' 'time.sleep(60)'
	PYTHON=$SLIM start_in_background --system greet
	equals "$(repro gc --json | jq -r '.[] | select(.kind == "system") | .outcome')" "in use"
	kill -INT "$client"
	finish_in_background
}

@test "a replay elsewhere installs the bundle's packages, and says which versions differ" {
	greets 1.0
	repro pack -o ../bug.repro
	repro gc
	host_sources "deb http://user:sesame@$APT/debian sid main"
	answers 0 replay ../bug.repro
	contains "$(recorded '.notes[], .cells[0].notes[]')" "greet 1.0 -> 2.0"

	mkdir ../opened
	tar -xf ../bug.repro -C ../opened 2>/dev/null || python3 -m zipfile -e ../bug.repro ../opened
	jq '.environment.system.chosen = ["-oAPT::Get::Assume-Yes=1"]' ../opened/repro.json >../changed
	mv ../changed ../opened/repro.json
	(cd ../opened && tar -czf ../changed.repro -- *)
	run -125 repro replay ../changed.repro
	contains "$output" "is not the name of a Debian or Ubuntu package"
}

@test "pack --system adds what the run had without asking" {
	script 'print(1)'
	gives not-reproduced bug.py --image "$SLIM"
	repro pack --system greet -o ../bug.repro
	answers 0 replay ../bug.repro
	equals "$(cell .environment.system.installed.greet)" 1.0
}

@test "what frameworks.conf lists comes unasked, and a run goes on without it" {
	serve_index --html
	printf '[leaf]\nkind = helper\nmodule = leaf\nsystem = greet\n' >"$XDG_CONFIG_HOME/repro/frameworks.conf"
	gives not-reproduced bug.py --image "$SLIM" --with leaf
	equals "$(cell '.environment.system | [.chosen, .packages] | tojson')" '[[],["greet"]]'
	sed -i s/greet/spoilt/ "$XDG_CONFIG_HOME/repro/frameworks.conf"
	script 'import leaf'
	gives not-reproduced bug.py --image "$SLIM" --with leaf --seeds 0..1
	contains "$(cell '.notes[]')" "may need spoilt, which could not be added"
	equals "$(grep -c spoilt.deb "$APT_REQUESTS")" 1
}
