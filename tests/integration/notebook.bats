#!/usr/bin/env bats
# Notebooks, under the real IPython of the lab's Paddle image.
# shellcheck disable=SC2119 # helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# notebook CELL...: bug.ipynb, with a cell of Markdown and then those of code.
notebook() {
	jq -n '{nbformat: 4, cells: ([{cell_type: "markdown", source: "# A bug"}] +
		[$ARGS.positional[] | {cell_type: "code", source: [.], outputs: []}])}' --args "$@" >bug.ipynb
}

@test "magics run, values are shown, pip lines are requirements, and a failure names its cell" {
	serve_index
	echo 'size = 6' >beside.py
	notebook '%pip install -q "leaf==1.0" -i http://127.0.0.1:9/' $'import leaf, beside\nleaf.version  # shown' \
		$'%%capture\nprint("hidden")' $'names = !echo a\n%env COLOUR=red' 'beside.size * 7;' \
		$'import asyncio\nawait asyncio.sleep(0)' $'def f():\n    return {}[names[0]]' $'get_ipython() and f()'
	gives reproduced bug.ipynb -i "$PADDLE" --expect "KeyError: 'a'"
	equals "$(cell .stdout)" $'\'1.0\'\nenv: COLOUR=red'
	contains "$(cell '.notes[]')" "code cell 8 of the notebook"
	contains "$(cell '.notes[]')" "left out pip's -i"
	notebook 'x = 1' '%time x / 0'
	gives reproduced bug.ipynb -i "$PADDLE" --expect ZeroDivisionError
	contains "$(cell '.notes[]')" "code cell 2 of the notebook"
}

@test "a notebook is minimized to a script, however it was saved" {
	notebook $'%env A=1\nunused = 2' $'import math\nmath.sqrt(-1)'
	printf '\xef\xbb\xbf' | cat - bug.ipynb | sed 's/$/\r/' >saved.IPYNB
	run -0 repro minimize saved.IPYNB -i "$PADDLE"
	contains "$(cat minimal.py)" sqrt
	lacks "$(cat minimal.py)" IPython
}

@test "what is no notebook, or asks for more than a package, is refused" {
	refused() {
		run -125 repro run bug.ipynb -i "$PADDLE"
		contains "$output" "$1"
	}
	echo 'print(1)' >bug.ipynb
	refused "it is not a notebook: line 1"
	echo '{"worksheets": []}' >bug.ipynb
	refused "format 4"
	notebook ''
	refused "it has no code"
	notebook '!pip install git+https://example.invalid/x'
	refused "example.invalid"
}
