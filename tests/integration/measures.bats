#!/usr/bin/env bats
# Printed values, slowdowns and leaks, over the made-up "numpy". tests/unit has the judges' properties.
# shellcheck disable=SC2119 # the helpers take options, not the test's arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a matrix tells values that differ from spellings, echoes and clocks" {
	script 'import os, time' 'n = os.environ["N"]' 'print("given", n, time.monotonic_ns())' \
		'print("half", "np.float64(0.5)" if n == "1" else 0.5)' 'print("loss", 1.416 if n == "3" else 1.409)'
	answers 0 matrix bug.py -i "$PYTHON" --vary N=1,2,3 -e A=b --markdown ../grid.md -- --size 'a b'
	equals "$(recorded '.printed_differences | tojson')" \
		'[{"reference":1,"other":2,"script":"bug.py","reference_line":"loss 1.409","other_line":"loss 1.416"}]'
	contains "$(cat ../grid.md)" "repro compare bug.py --image $PYTHON --vary N=2,3"
	contains "$(cat ../grid.md)" "-- --size 'a b'"
	grep -qE 'not-reproduced \([0-9.]+ m?s\)' ../grid.md
}

@test "a wait is a slowdown; a slow import and a slow failure are none" {
	serve_index
	script 'import sys, time, numpy' 'time.sleep(0.6 if numpy.version == "1.11" else 0.06)' \
		'if numpy.version == "1.9":' '    open("/tmp/library.py", "w").write("import time; time.sleep(0.3)")' \
		'    sys.path.append("/tmp"); import library' 'if numpy.version == "1.10": time.sleep(0.3); numpy.absent'
	answers 0 bisect bug.py -i "$PYTHON" --across 'numpy<2' --good 1.8 --expect-slower 3 --confidence 50
	equals "$(boundaries)" "introduced numpy==1.9 numpy==1.11"
	equals "$(cells .verdict)" "not-reproduced not-reproduced different-failure reproduced"
	equals "$(recorded '[.cells[].timing != null] | tojson')" '[false,true,false,true]'

	script 'raise KeyError'
	answers 125 bisect bug.py -i "$PYTHON" --across 'numpy<2' --good 1.8 --expect-slower 3
	equals "$(recorded .finding.id) $(recorded .trials)" "good-fails 1"
}

@test "--expect-slower refuses what it cannot do" {
	script pass
	run -2 repro bisect bug.py -i python-3.9 -i "$PYTHON" --expect-slower 2
	contains "$output" "name one with --good"
	run -2 repro bisect bug.py -i python-3.9 -i "$PYTHON" --good "$PYTHON" --expect-slower 0.5
	contains "$output" "a ratio above 1"
	run -2 repro bisect bug.py -i python-3.9 -i "$PYTHON" --good "$PYTHON" --expect-slower 2 --expect-nan
	contains "$output" "no other --expect"
}

@test "a leak is seen, drawn and explained, and a short run is not guessed at" {
	script 'import time' 'kept, steps = [], []' 'for step in range(300):' '    kept.append(b"x" * (100000 + step))' \
		'    steps.append(step)' '    time.sleep(0.005)'
	answers 1 matrix bug.py -i "$PYTHON" --expect-leak --html ../page.html
	equals "$(cell '.memory | [.shape, .keeper[]] | join(" ")')" "steady kept bug.py 4"
	contains "$(cat ../page.html)" "<polyline"
	script 'kept = [b"x" * (100000 + step) for step in range(30)]'
	verdict inconclusive --expect-leak
	because ambiguous "too short"
}
