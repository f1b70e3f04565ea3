#!/usr/bin/env bats
# repro minimize. tests/minimize has more whole scripts.
# shellcheck disable=SC2119 # helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

NUMPY=lab/numpy:2.0.0

@test "a Cholesky factorisation keeps its float32 and its jitter, the same with any number of jobs" {
	reduces np_gp_cholesky -i "$NUMPY" --jobs 3
	sed s/float32/float64/ minimal.py >bug.py
	gives not-reproduced bug.py -i "$NUMPY"
	sed s/1e-8/0.1/ minimal.py >bug.py
	gives not-reproduced bug.py -i "$NUMPY"
	run -0 repro minimize np_gp_cholesky/train.py -i "$NUMPY" --jobs 1 -o again.py
	contains "$output" "goes away    with 64-bit types"
	diff minimal.py again.py
}

@test "modules, settings and a data file become one file, on Python 3.7" {
	reduces modules_and_data -i lab/python:3.7
	contains "$(cat minimal.py)" "np.bincount("
	run -2 repro minimize modules_and_data/train.py -i lab/python:3.7 -o modules_and_data/forecast/__init__.py
	contains "$output" "which the script imports"
}

@test "a wrong result keeps all that computes it, and the seed that it needs" {
	script 'import numpy as np' 'def draw(size):' '    rng = np.random.default_rng()' '    return rng.wald(1e10, 2.0, size=size)' \
		'spare = np.arange(4).sum()' 'waits = draw(100)' 'waits *= 2' 'ok = (waits >= 0).all()' 'assert ok'
	answers 0 minimize bug.py -i "$NUMPY" --seeds 0..30
	equals "$(minimized '[.careful, .seeded, .plain] | tojson')" '[true,true,true]'
	contains "$(cat minimal.py)" ".wald(1e10, 2.0, size=100)"
	contains "$(cat minimal.py)" "waits *= 2"
	lacks "$(cat minimal.py)" spare
	gives reproduced minimal.py -i "$NUMPY" --seed none
}

@test "a wrong result in plain Python keeps the calls that change it, and is not pasted in" {
	script 'SETTINGS = {"rounds": 3}' 'calls = 0' 'def train(weights):' '    global calls' '    calls += 1' '    weights["w"] += 1' '    return 0' \
		'def stats(model): return {"mean": model["w"] / 2}' 'model = {"w": 0}' 'spare = sorted([3, 1])' \
		'for _ in range(SETTINGS["rounds"]): loss = train(model)' 'mean = stats(model)["mean"]' 'assert mean + calls == 6'
	answers 0 minimize bug.py -i "$PYTHON"
	lacks "$(cat minimal.py)" spare
	lacks "$(cat minimal.py)" SETTINGS
	sed 's|/ 2|/ 1|' minimal.py >bug.py
	verdict not-reproduced
}

@test "an attribute that pickling loses is still set, so the result passes once that is fixed" {
	script 'import pickle, numpy as np' 'class A(np.ndarray): pass' 'a = np.zeros(3).view(A)' 'a.unit = "m"' 'a.spare = 1' \
		'b = pickle.loads(pickle.dumps(a))' 'print(b.unit)'
	answers 0 minimize bug.py -i "$NUMPY"
	lacks "$(cat minimal.py)" spare
	sed 's/pickle.loads(pickle.dumps(a))/a/' minimal.py >bug.py
	gives not-reproduced bug.py -i "$NUMPY"
}

@test "a NaN keeps the operation that made it, and a zero the numbers that did" {
	script 'import numpy as np' 'def softmax(z):' '    e = np.exp(z)' '    return e / e.sum()' \
		'print("loss", np.sqrt(softmax(np.arange(4) * 400.0) - 0).mean())'
	answers 0 minimize bug.py -i "$NUMPY" --expect-nan
	contains "$(cat minimal.py)" "np.exp("
	contains "$(cat minimal.py)" " / "
	script 'import numpy as np' 'loss = np.log(np.arange(3) - 1.0).mean()' 'if np.isnan(loss): raise RuntimeError(f"NaN at {7}")'
	answers 0 minimize bug.py -i "$NUMPY"
	contains "$(cat minimal.py)" "if np.isnan(np.log("
	script 'class Meter:' '    def __init__(self): self.n = 0' '    def mean(self): return 7 / self.n' 'meter = Meter()' \
		'for _ in range(10 // 16): meter.n += 1' 'print(meter.mean())'
	answers 0 minimize bug.py -i lab/python:3.14
	contains "$(cat minimal.py)" "// 16"
	lacks "$(cat minimal.py)" class
}

@test "a shell script and its sources are reduced by lines, and the files that it needs are named" {
	mkdir ops
	touch unused ops/unused
	echo key >ops/data
	printf '%s\n' '#include <a>' 'int f()' '{' '  return 1;' '}' 'void kernel() {' '  old_api();' '}' >ops/op.cu
	# shellcheck disable=SC2016 # for the sandbox's shell
	printf '%s\r\n' 'echo "$1"' 'if true; then' '  grep -q old_api ops/op.cu && grep -q key ops/data && sort --bogus' 'fi' >bug.sh
	answers 0 minimize bug.sh -i "$PYTHON" -- spare
	equals "$(cat minimal.sh)" 'grep -q old_api ops/op.cu && grep -q key ops/data && sort --bogus'
	equals "$(minimized '[.files, .arguments] | tojson') $(cat minimal.sh.d/ops/op.cu)" '[["ops/data","ops/op.cu"],[]] old_api();'
	equals "$(wc -l <ops/op.cu)" 8
}

@test "what only a warm trial or the sandbox's seed shows is no result" {
	script 'import sys' 'hook = sys.modules.setdefault("_repro_warm", sys)' 'assert not "".join(sys.modules).count("repro_wa")'
	answers 0 minimize bug.py -i "$PYTHON"
	contains "$(jq -r '.notes[]' <<<"$record")" "warm and cold trials disagreed"
	gives reproduced minimal.py -i "$PYTHON"
	script 'import os' 'print(1)' 'assert "REPRO_SEED" not in os.environ'
	run -0 repro minimize bug.py -i "$PYTHON"
	contains "$output" "a plain run, with no seed from repro, did not show the bug"
}

@test "Ctrl-C and a budget leave a confirmed result" {
	{
		echo 'import time' && seq -f 'time.sleep(0.01 + 0 * %g)' 30 && echo 'int(str(time.sleep(0.3)))'
	} >bug.py
	answers 0 minimize bug.py -i "$PYTHON" --budget 0.1 -o early.py
	equals "$(minimized .stopped)" "the time budget was spent"
	diff early.py bug.py
	"$REPRO" minimize bug.py -i "$PYTHON" --json >../record.json 2>../output 3>&- &
	client=$!
	wait_until 90 test -e minimal.py
	kill "$client"
	finish_in_background
	equals "$status $(minimized .stopped)" "143 interrupted"
	[ "$(wc -c <minimal.py)" -lt "$(wc -c <bug.py)" ]
	gives reproduced minimal.py -i "$PYTHON" --expect "invalid literal"
	no_sandboxes --all
}

@test "a script that does not reproduce, a failing --good and a harmful output are refused" {
	script 'open("data.py")'
	run -125 repro minimize bug.py -i "$PYTHON"
	contains "$output" "not minimized"
	contains "$output" data.py
	touch data.py
	run -2 repro minimize bug.py -i "$PYTHON" -o data.py
	run -2 repro minimize bug.py -i "$PYTHON" -o ./bug.py
	run -2 repro minimize bug.py -i "$PYTHON" --seed none
	script 'assert False'
	run -125 repro minimize bug.py -i "$PYTHON" --good lab/python:3.7
	contains "$output" "must run cleanly in the --good environment"
	[ ! -e minimal.py ]
}

@test "--drop removes the packages of both environments after the search" {
	serve_index
	script 'import leaf' 'print("spare")' 'assert leaf.version != "1.0"'
	answers 0 minimize bug.py --image "$PYTHON" --with leaf==1.0 --good leaf==2.0 --drop
	equals "$(cells .verdict)" "reproduced reproduced not-reproduced"
	lacks "$(cat minimal.py)" spare
	lacks "$(repro gc --dry-run)" environment
}
