#!/usr/bin/env bats
# Facts from inside the process, and the traced trial. `scripts/test verdicts` has many more cases.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a case of each kind is judged rightly" {
	judges_rightly '(flag-for|optional-(plot|check)|checked-|usage-and|missing-(comm|var)|main-is|reported-line|swallows|prints-|name-in|failed-test-and|test-skipped|forgotten|seed-|nan-(that-is-the|out)|still-loop|waits-for-a-server|deadlock)' \
		--image lab/numpy:2.0.0
}

@test "and in the oldest and the newest Python" {
	local image
	for image in lab/python:3.7 lab/python:3.14; do
		judges_rightly '(caught-missing-module|usage-and-status-0|nan-in-a-label|not-raised|dead-(process|thread)|still-counting)' --image "$image"
	done
}

@test "the script runs again only if the verdict turns on it, and its output is shown once" {
	script 'import json, os, sys' 'def main():' '    if os.path.exists("size.json"): print("found")' '    for step in range(int((sys.argv + ["2"])[1])): print(json.loads("1") + step)' 'main()'
	verdict not-reproduced --expect bug
	equals "$(recorded .trials)" 1
	script 'print("once")' 'try: 1 / int("1")' 'except Exception: pass'
	run -0 repro run bug.py --image "$PYTHON" --expect bug
	equals "$(grep -c once <<<"$output") $(repro report --json 2>/dev/null | jq .trials)" "1 2"
	verdict not-reproduced --expect bug --seeds 0..9 --cold
	equals "$(recorded .trials)" 11
}

@test "a trial that tracing disturbs is no evidence" {
	script 'import sys' 'try: 1 / 1' 'except Exception: pass' 'assert not sys.gettrace()'
	verdict inconclusive
	because ambiguous "traced its lines"
}

@test "where a label has the expected word, each seed is traced" {
	script 'import os' 'print("testing the nan bug")' 'print(float("inf") * (int(os.environ["REPRO_SEED"]) % 2))'
	verdict reproduced --expect-nan --seeds 0..5
	equals "$(cell '.failing_seeds | tojson')" '[0,2,4]'
}

@test "a fact that is cut short keeps no part of a secret" {
	script 'import os' 'def f(): raise KeyError("x" * 270 + " " + os.environ["MY_TOKEN"])' 'try: f()' 'except Exception: pass'
	verdict inconclusive --expect KeyError -e MY_TOKEN=FAKE30aaaabbbbccccddddeeeeffffgggg
	lacks "$(repro report 2>&1)" FAKE30
}

@test "a hang is shown where a worker is stuck, and not where its parent waits" {
	script 'import multiprocessing, threading' 'def work():' '    lock = threading.Lock()' '    lock.acquire(); lock.acquire()' \
		'worker = multiprocessing.Process(target=work)' 'worker.start()' 'worker.join()'
	verdict reproduced --expect-hang --timeout 2
	equals "$(cell '.failure.frames[-1] | "\(.function) \(.line)"')" "work 4"
}
