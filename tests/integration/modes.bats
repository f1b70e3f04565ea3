#!/usr/bin/env bats
# Modes and --expect-different, over a made-up compiler. tests/locate has the real frameworks.
# shellcheck disable=SC2119 # the helpers take options, not the test's arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

NUMPY=lab/numpy:2.0.0
MODES=(-i "$NUMPY" -e PYTHONPATH=/workspace/site-packages --vary "mode=eager,compiled")

# A library whose compiler gets tanh wrong in its last stage, and rounds sums in another way.
made_up() {
	mkdir site-packages
	cat >site-packages/madeup.py <<-'END'
		import numpy
		active = []
		def seed(number): pass
		def tanh(x): return numpy.tanh(x) + ("back" in active)
		def total(x): return x.sum() * (1 + 1e-15 * ("back" in active))
		def jit(function, stage="back"):
		    def compiled(*args):
		        active.append(stage)
		        try: return function(*args)
		        finally: active.pop()
		    return compiled
	END
	printf '%s\n' '[madeup]' 'kind = framework' 'title = MadeUp' 'repository = someone/madeup' 'seed = seed' \
		'compiler-modes = eager compiled front back' 'stages = front Parser' '    back Optimizer' \
		'set-compiler = madeup.jit = compiler(madeup.jit, **({} if mode == "compiled" else dict(stage=mode)))' \
		>"$XDG_CONFIG_HOME/repro/frameworks.conf"
}

@test "a mode reaches the compiler, and one that changed nothing is no all-clear" {
	printf '%s\n' 'def jit(function, stage="own"): return lambda: print(stage, end="")' >madeup.py
	printf '%s\n' '[madeup]' 'kind = framework' 'repository = someone/madeup' 'compiler-modes = eager compiled' \
		'set-compiler = madeup.jit = compiler(madeup.jit, **(dict(stage="off") if mode == "eager" else {}))' \
		>"$XDG_CONFIG_HOME/repro/frameworks.conf"
	script 'import madeup' 'madeup.jit(id, stage="mine")()'
	answers 0 matrix bug.py -i "$PYTHON" --vary mode=eager,compiled
	equals "$(cells .stdout) $(cells '.unused_mode // "used"')" "off mine used used"
	script 'import madeup' 'print(madeup)'
	answers 125 matrix bug.py -i "$PYTHON" --vary mode=compiled,inductor,float64
	equals "$(cells .verdict)" "inconclusive inconclusive not-reproduced"
	contains "$(cell .unused_mode)" "the script compiled nothing"
	contains "$(recorded '.cells[1].unused_mode')" "PyTorch was not imported"
	contains "$(recorded '.cells[2].notes[]')" "the mode changed nothing"
}

@test "a comparison names the stage, and a reduction keeps the divergence" {
	made_up
	script 'import numpy, madeup' 'def step(x):' '    size = madeup.total(x)' '    y = madeup.tanh(x)' '    return y / size' \
		'print(madeup.jit(step)(numpy.ones(3)))'
	answers 1 compare bug.py "${MODES[@]}"
	equals "$(recorded '[.divergence.line, .stage[]] | tojson')" '[6,"Optimizer",["back"],["front"]]'
	contains "$(recorded .next)" "repro bisect bug.py --expect-different --across 'numpy<=2.0.0' --bad 2.0.0"
	answers 0 minimize bug.py "${MODES[@]}" --expect-different
	equals "$(recorded '.cells[1] | [.divergence.operation, .vary.mode] | join(" ")')" "jit compiled"
	contains "$(cat minimal.py)" tanh
	lacks "$(cat minimal.py)" total
	[ "$(recorded '.cells[1].stdout')" != "$(recorded '.cells[2].stdout')" ]
}

@test "a bisection finds where values diverge, and skips what it cannot compare" {
	script 'import numpy' 'print(numpy.array([200], "uint8") + numpy.int64(100))'
	answers 0 bisect bug.py -i "$PYTHON" -i "$PADDLE" -i "$NUMPY" --good "$PADDLE" --expect-different
	equals "$(boundaries)" "introduced $PADDLE $NUMPY"
	equals "$(recorded '.cells[-1].divergence.line')" 2
	made_up
	script 'import numpy, madeup' 'print(madeup.jit(madeup.total)(numpy.ones(3)))'
	answers 125 bisect bug.py -i "$PYTHON" "${MODES[@]}" --expect-different
	equals "$(cells .verdict)" "inconclusive not-reproduced"
}

@test "--expect-different refuses what it cannot do" {
	script pass
	run -2 repro bisect bug.py -i python-3.9 -i "$PYTHON" --expect-different
	contains "$output" "name one with --good"
	run -2 repro bisect bug.py -i python-3.9 -i "$PYTHON" --vary mode=eager,compiled
	contains "$output" "or two, with --expect-different"
	run -2 repro minimize bug.py -i "$PYTHON" --expect-different
	contains "$output" "either --good, or two settings"
	run -2 repro minimize bug.py -i "$PYTHON" --expect-different --vary A=1,2 --expect-nan
	contains "$output" "no other --expect"
}
