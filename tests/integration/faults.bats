#!/usr/bin/env bats
# A broken sandbox is never evidence, and nothing is left running.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_engine
	script 'import time' 'print("ready")' 'time.sleep(120)'
}

teardown() {
	[ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
	[ -n "${own_engine:-}" ] || return 0
	# A killed engine leaves its containers running; its successor stops them.
	engine_answers "$own_engine/docker.sock" || engine_restart "$own_engine"
	engine_stop "$own_engine"
}

# signal_own_engine SIGNAL: in the middle of a run on an engine that only this test uses.
signal_own_engine() {
	[ "$LAB_ENGINE" = private ] || skip "no private engine can be started to be killed"
	own_engine=$LAB_DIR/doomed
	engine_start "$own_engine"
	DOCKER_HOST=unix://$own_engine/docker.sock start_in_background --expect ready
	as_root kill "-$1" "$(as_root cat "$own_engine/pid")"
	finish_in_background
	equals "$status $(cell .verdict)" "125 inconclusive"
}

@test "a killed daemon is inconclusive" {
	signal_own_engine KILL
	because engine "engine died"
}

@test "a daemon that shuts down is inconclusive" {
	signal_own_engine TERM
	contains "$(cell '.cause.text + .next')" engine
	wait_until 30 test ! -e "$own_engine/pid"
}

@test "when Docker is lost, seeds and cells stop and say so, and nothing falls to bwrap" {
	needs_bwrap
	script 'import time' 'time.sleep(0.5)'
	local command pid
	for command in 'run --seeds 0..99 --cold' 'matrix --vary N=1,2,3,4,5,6,7,8 -j 1'; do
		proxy
		# shellcheck disable=SC2086 # several words
		repro $command bug.py -i "$SYSTEM_PYTHON" >../output 2>&1 3>&- &
		pid=$!
		wait_until 90 awk '/\/wait/ { n++ } END { exit n < 2 }' "$REQUESTS"
		kill "${started[-1]}"
		status=0 && wait "$pid" || status=$?
		record=$(repro report --json 2>/dev/null)
		equals "$status $(recorded '[.cells[].environment.engine] | unique[]')" "125 docker"
		grep -E "stopped [^:]*: .*engine" ../output
		lacks "$(cat ../output)" " 0 of "
	done
	DOCKER_HOST=$real_engine
	verdict not-reproduced
	wait_until 20 no_sandboxes
}

@test "many issues or bundles are not gone through with no engine" {
	script '1 / 0'
	verdict reproduced
	repro pack -o ../a.zip
	issue Odd 'ZeroDivisionError: division by zero' 'print(1 / 0)'
	cp issue.md other.md
	DOCKER_HOST=unix://$PWD/absent.sock run -125 repro replay ../a.zip ../a.zip --engine docker
	equals "$(grep -c a.zip <<<"$output") $(grep -c 'stopped: cannot reach' <<<"$output")" "1 1"
	DOCKER_HOST=unix://$PWD/absent.sock run -125 repro triage issue.md other.md -i "$PYTHON" --engine docker
	contains "$output" "stopped: cannot reach"
	lacks "$output" other.md
}

@test "a container killed from outside is inconclusive" {
	start_in_background --expect-signal KILL
	docker kill "$(sandboxes)"
	finish_in_background
	equals "$status" 125
	because sandbox "without a report"
}

@test "Ctrl-C removes the container, saves a record, and dies of the signal" {
	start_in_background --timeout 60
	kill -INT "$client"
	finish_in_background
	equals "$status" 130
	because interrupted
	no_sandboxes --all
}

@test "kill -9 of the client leaves no container" {
	start_in_background --timeout 60
	kill -9 "$client"
	wait_until 10 no_sandboxes --all
}

@test "kill -9 at any moment of the start leaves nothing running, and the rest is swept" {
	repro images pull "$PYTHON"
	local delay
	for delay in 0.0{2,3,4,5,6,7,8,9} 0.1{0,2,4,6,8} 0.2 0.3; do
		timeout -s KILL "$delay" "$REPRO" run bug.py --image "$PYTHON" || true
	done
	wait_until 20 no_sandboxes

	local ours theirs image
	image=$(docker image inspect --format '{{.Id}}' "$LAB_REGISTRY/library/python:3.11-slim")
	ours=$(docker create --label "dev.repro.sandbox=$image" "$image" true)
	theirs=$(docker create "$(docker commit "$ours")" true)
	script pass
	verdict not-reproduced
	docker inspect "$ours" >/dev/null
	proxy --age 3600
	verdict not-reproduced
	docker rm "$theirs"
	no_sandboxes --all
}

@test "a leftover is swept though another process now has its client's id" {
	start_in_background --timeout 60
	local running labels=() waiting left image
	running=$(docker ps --quiet --filter label=dev.repro.sandbox)
	image=$(docker inspect --format '{{.Image}}' "$running")
	mapfile -t labels < <(docker inspect "$running" | jq -r '.[0].Config.Labels | to_entries[] | "--label=\(.key)=\(.value)"')
	waiting=$(docker create "${labels[@]}" "$image" true)
	left=$(docker create "${labels[@]}" --label=dev.repro.client-start=0 "$image" true)
	script pass
	verdict not-reproduced
	kill "$client"
	docker rm "$waiting"
	run -1 docker inspect "$left"
	wait_until 10 no_sandboxes --all
}

@test "a closed output pipe still ends in a record and no container" {
	script 'for i in range(200000): print(i)' '1 / 0'
	repro run bug.py --image "$PYTHON" | head -n 1
	equals "$(jq -r .verdict "$XDG_DATA_HOME"/repro/records/*.json)" reproduced
	no_sandboxes --all
}

@test "the API version is one that the engine accepts, from Docker 20.10 to beyond 29" {
	script pass
	local range
	for range in 1.12:1.41:1.41 1.24:1.46:1.46 1.44:1.52:1.52 1.40:1.55:1.52 1.60:1.70:1.60; do
		proxy --api "${range%:*}"
		verdict not-reproduced
		contains "$(cat "$REQUESTS")" "/v${range##*:}/containers/create"
	done
	proxy --api 1.12:1.39
	verdict inconclusive
	because engine "too old"
}
