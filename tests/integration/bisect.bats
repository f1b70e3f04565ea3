#!/usr/bin/env bats
# repro bisect, over the made-up "numpy" 1.8, 1.9, 1.10, 1.11 and 2.0. tests/unit has the search's properties.
# shellcheck disable=SC2119 # the helpers take options, not the test's arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "an island, a skipped neighbour, a flaky bug and wrong claims" {
	serve_index
	local across=(bug.py -i "$PYTHON" --across numpy)
	script 'from numpy import version' 'assert version != "1.10"'
	answers 0 bisect "${across[@]}" --expect AssertionError
	equals "$(boundaries)" "introduced numpy==1.9 numpy==1.10; fixed numpy==1.10 numpy==1.11"
	equals "$(jq -r '.boundaries[1].compare' <<<"$record")" https://github.com/numpy/numpy/compare/v1.10...v1.11
	answers 125 bisect "${across[@]}" --bad 1.9 --seeds 0..1
	equals "$(jq -r .finding.id <<<"$record") $(boundaries)" "bad-passes "

	script 'from numpy import version' 'version == "1.9" and version.absent' 'assert version == "1.8"'
	run -0 repro bisect "${across[@]}" --bad 2.0 --seed 1
	contains "$output" "somewhere after numpy==1.8, and by numpy==1.10"
	contains "$output" "numpy==1.9: AttributeError: 'str' object has no attribute 'absent'"
	answers 125 bisect "${across[@]}" --good numpy==1.10 --seed 1
	equals "$(jq -r .finding.id <<<"$record") $(boundaries)" "good-fails "

	script 'import random, numpy' 'random.seed(f"{random.random()} {numpy.version}")' 'assert numpy.version in "1.8 1.9" or random.random() > 0.3'
	answers 0 bisect "${across[@]}" --expect AssertionError --confidence 99
	equals "$(boundaries) $(jq '.confidence >= 0.989 and (.cells[1].runs > 15)' <<<"$record")" "introduced numpy==1.9 numpy==1.10 true"

	script 'import os, numpy' 'os.environ["REPRO_SEED"] == "1026" and {}[0]' 'assert numpy.version in "1.8 1.9"'
	answers 0 bisect "${across[@]}" --expect AssertionError --confidence 99.9 --seeds 1024..1029
	equals "$(boundaries)" "introduced numpy==1.9 numpy==1.10"
	contains "$(jq -r '.notes[]' <<<"$record")" "the seeds ran out"
}

@test "--bad tells its error from others of the same type, whatever its numbers" {
	serve_index
	script 'from numpy import version' 'if version == "1.9": int("x")' 'if version == "1.10": [].index(7)' \
		'if version in ("1.11", "2.0"): [].index(len(version))'
	answers 0 bisect bug.py -i "$PYTHON" --across numpy --bad 2.0 --seed 1
	equals "$(jq -r '.boundaries[] | "\(.after) \(.neighbour.summary)"' <<<"$record")" "numpy==1.11 ValueError: 7 is not in list"
}

@test "images are bisected in the order given, and --drop removes those that it pulled" {
	local name=bisect$RANDOM version images=()
	for version in 1 2 3 4 5; do
		publish "$name/kit:$version" "$version"
		images+=(-i "$name/kit:$version")
	done
	# shellcheck disable=SC2016 # for the sandbox's shell
	answers 0 bisect "${images[@]}" --seed 1 --drop -- sh -c '[ "$(cat /mark)" -lt 4 ]'
	equals "$(boundaries) $(jq -c .untested <<<"$record")" "introduced $name/kit:3 $name/kit:4 [\"$name/kit:2\"]"
	lacks "$(docker images)" "$name"
	answers 125 bisect -i "$PYTHON" -i lab/absent:1 --seed 1 -- false
	equals "$(jq -r .finding.id <<<"$record") $(boundaries)" "unknown "
	run -2 repro bisect "${images[@]}" --bad absent -- true
	run -2 repro bisect -i "$PYTHON" -- true
}

@test "an interrupted bisection goes on with its seeds, to the same answer" {
	serve_index
	script 'import random, time, numpy' 'random.seed(f"{random.random()} {numpy.version}")' \
		'time.sleep(0.1 * (numpy.version == "1.9"))' 'assert numpy.version in "1.8 1.9" or random.random() > 0.3'
	local search=(bug.py -i "$PYTHON" --across numpy --expect AssertionError) whole trials
	local answer='[.boundaries, .confidence, (.cells[] | .runs, .failing_seeds)]'
	answers 0 bisect "${search[@]}"
	whole=$(jq -c "$answer" <<<"$record") trials=$(jq .trials <<<"$record")

	"$REPRO" bisect "${search[@]}" --json >../record.json 2>../log 3>&- &
	client=$!
	wait_until 120 grep -q 'numpy==2.0: reproduced' ../log
	kill -TERM "$client"
	finish_in_background
	equals "$status $(jq -r .finding.id <<<"$record")" "143 stopped"
	answers 0 bisect "${search[@]}"
	contains "$(cat ../stderr)" resuming
	equals "$(jq -c "$answer" <<<"$record")" "$whole"
	[ "$(jq .trials <<<"$record")" -lt "$trials" ]
	equals "$(ls "$XDG_CACHE_HOME/repro/matrices")" ""
}
