#!/usr/bin/env bats
# `repro compare`, on NumPy. tests/locate has the other frameworks.

# shellcheck source=tests/locate/helpers.bash
. "$BATS_TEST_DIRNAME/../locate/helpers.bash"

NUMPY=lab/numpy:2.0.0

@test "a difference between two releases is named, plotted and cut down to one operation" {
	script 'import numpy as np' 'pixels = np.arange(0, 200, 5, dtype="uint8")' 'for gain in np.arange(0, 90, 20):' \
		'    brighter = pixels + gain' 'print(brighter.max())'
	finds diverges bug.py -i lab/python:3.7 -i "$NUMPY" -o minimal.py --html page.html --junit tests.xml
	equals "$(compared '.divergence | "\(.line) \(.operation) \(.occurrence) \(.kind)"')" "4 add 5 dtype"
	equals "$(compared .reproduction.script)" "$(cat minimal.py)"
	[ "$(compared .reproduction.tokens)" -lt 40 ]
	[ "$(compared .reproduction.reference)" != "$(compared .reproduction.other)" ]
	contains "$(cat page.html)" ">bug.py:4 add</text>"
	contains "$(cat tests.xml)" '<failure type="diverges"'
	run -125 repro report
	contains "$output" "is of a comparison"
}

@test "a fault is found in the user's own module" {
	locates std with_numpy.py -i "$NUMPY"
}

@test "another generator, a clock and unwritten memory are carried across" {
	with_fault same harmless-generator with_numpy.py -i "$NUMPY"
	equals "$(compared '[.compared.carried[].id] | sort | join(" ")')" "clock empty generator"
}

@test "rounding that chaos amplifies is only rounding" {
	with_fault rounding harmless-chaos with_chaos.py -i "$NUMPY"
	[ "$(compared '.cells[0].stdout')" != "$(compared '.cells[1].stdout')" ]
	equals "$(compared '.compared | has("retyped")')" false
}

@test "another float type with the same values is rounding, and both types are named" {
	script 'import numpy as np' 'x = np.ones(3)' 'y = np.float32(0.1) * 3.0' 'print(y)'
	finds rounding bug.py -i lab/python:3.7 -i "$NUMPY"
	equals "$(compared '.compared.retyped | "\(.line) \(.reference) \(.other)"')" "3 float64 float32"
	run -0 repro compare bug.py -i lab/python:3.7 -i "$NUMPY"
	contains "$output" "the float types differ from bug.py:3"
	contains "$output" "float32 in $NUMPY"
}

@test "a fault past the trace's limit is found by a rerun" {
	locates late with_chaos.py -i "$NUMPY" --trace-limit 400K
	contains "$(cat "$BATS_TEST_TMPDIR/stderr")" "past the trace's limit"
}

@test "what was not seen to agree is unknown" {
	script 'import numpy as np, os' 'x = np.ones(3)' 'if os.environ["WAY"] == "b":' '    x = x * 1' 'print(x.sum())'
	finds unknown bug.py -i "$NUMPY" --vary WAY=a,b
	contains "$(compared .finding.text)" "cannot be aligned: only lab/numpy:2.0.0, WAY=b runs bug.py:4"

	script 'import numpy as np, os' 'print(np.ones(3).sum(), os.environ["WAY"])'
	finds unknown bug.py -i "$NUMPY" --vary WAY=a,b
	contains "$(compared .finding.text)" "'3.0 a' and '3.0 b'"

	script 'import numpy as np' 'print(np.ones(3) * int(open("/proc/uptime").read().split()[0].replace(".", "")))'
	finds unknown bug.py -i "$NUMPY" --vary WAY=a,b
	contains "$(compared .finding.text)" "differs from itself"
}

@test "rewriting keeps what a program means, from the oldest Python to the newest" {
	finds same "$PROGRAMS/language.py" -i lab/python:3.7 -i lab/python:3.14
	equals "$(compared '[.cells[].failure] | unique | .[]')" null
}

@test "a comparison takes two cells, and spares the script" {
	script 'print(1)'
	run -2 repro compare bug.py -i "$NUMPY"
	contains "$output" "takes two cells, not 1"
	run -2 repro compare bug.py -i "$NUMPY" --vary A=1,2 -o bug.py
	contains "$output" "would harm the script"
}
