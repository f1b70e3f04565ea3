#!/usr/bin/env bats
# Warm trials: clean, confirmed cold, and cold by themselves where they cannot be trusted.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

NUMPY=lab/numpy:2.0.0
IS_WARM='"_repro_warm" in sys.modules'

went_cold() {
	equals "$(cell .warm_runs)" 0
	contains "$(cell '.notes | join(";")')" "trials went cold: $1"
}

@test "a flaky bug is 43 of 100, with two cold runs and a seed that replays it" {
	cp "$LAB_SOURCE/tests/cases/numpy-wald-seed-negative/repro.py" bug.py
	gives reproduced bug.py --image "$NUMPY" --seeds 0..99
	equals "$(cell '[.reproduced, .runs, .warm_runs, (.failing_seeds | length)] | tojson')" '[43,100,98,43]'
	gives reproduced bug.py --image "$NUMPY" --seed "$(cell '.failing_seeds[-1]')"
	run -1 repro run bug.py --image "$NUMPY" --seeds 0..9
	contains "$output" "of 10 reproduced, as with --seed 0"
}

@test "generators made after imports, in the script's own modules too, draw as they do cold" {
	printf '%s\n' 'import numpy' 'rng = numpy.random.default_rng()' >model.py
	script 'import model, numpy, random' 'assert (model.rng.integers(2) + numpy.random.randint(2) + random.Random().getrandbits(1)) % 2'
	gives reproduced bug.py --image lab/python:3.7 --seeds 0..7 --cold
	local cold
	cold=$(cell '.failing_seeds | tojson')
	gives reproduced bug.py --image lab/python:3.7 --seeds 0..7
	equals "$(cell '.failing_seeds | tojson') $(cell .warm_runs)" "$cold 6"
}

@test "each trial starts with clean files and processes" {
	mkdir data
	echo one >data/kept
	ln -s data/kept link
	cat >bug.py <<-'END'
		import glob, os, subprocess
		assert open("link").read() == "one\n" and len(glob.glob("/proc/[0-9]*")) <= 3
		for path in ("new", "data/new", "/tmp/new", "/dev/shm/new", os.path.expanduser("~/new")):
		    os.mkdir(path, 0)
		open("data/kept", "w").write("two")
		subprocess.Popen(["sleep", "60"], start_new_session=True)
	END
	verdict not-reproduced --seeds 0..9
	equals "$(cell .warm_runs)" 7
}

@test "a crash, a hang or the loss of the server costs that trial alone" {
	script 'import os, signal, time' 'seed = os.environ["REPRO_SEED"]' 'if seed in "24": os.abort()' 'if seed == "5": time.sleep(60)' \
		'if seed == "7": os.kill(os.getppid(), signal.SIGKILL)'
	verdict reproduced --seeds 0..11 --timeout 1
	equals "$(cell '[.failing_seeds, [.outcomes[].count], .warm_runs] | tojson')" '[[2,4],[9,2,1],8]'
}

@test "a crash in a destructor is seen warm, and each kind of failure is counted" {
	script 'import os' 'class Buffer:' '    def __del__(self, abort=os.abort, seed=os.environ["REPRO_SEED"]): seed in "23" and abort()' \
		'buffer = Buffer()' 'assert os.environ["REPRO_SEED"] != "4"'
	verdict reproduced --seeds 0..5
	contains "$(cell '.notes | join(";")')" "several ways: 2 x SIGABRT; 1 x AssertionError"
	mv bug.py own.py
	script 'import own'
	verdict reproduced --seeds 0..5
	contains "$(cell '.notes | join(";")')" "several ways: 2 x SIGABRT; 1 x AssertionError"
}

@test "a crash as the interpreter or the C library shuts down is seen warm" {
	cat >bug.py <<-'END'
		import ctypes, json, os
		libc, seed = ctypes.CDLL(None), os.environ["REPRO_SEED"]
		class Buffer:
		    def __del__(self, abort=os.abort): abort()
		if seed == "2": libc.on_exit(libc.abort, None)
		if seed == "3": json.decoder.kept = Buffer()
		if seed == "4":
		    ctypes.pythonapi.PyCapsule_New.restype = ctypes.py_object
		    json.kept = ctypes.pythonapi.PyCapsule_New(libc.abort, None, libc.abort)
	END
	verdict reproduced --seeds 0..5
	equals "$(cell '[.failing_seeds, .warm_runs] | tojson')" '[[2,3,4],4]'
}

@test "what only a warm trial shows is never a verdict, and nothing warm is then kept" {
	script 'import os, sys' "assert not ($IS_WARM and os.environ['REPRO_SEED'] == '3')"
	verdict not-reproduced --seeds 0..4
	went_cold "a warm and a cold trial of seed 3 disagreed"
	script 'import sys' "assert $IS_WARM"
	verdict reproduced --seeds 0..3
	equals "$(cell .reproduced)" 4
	went_cold "a warm and a cold trial of seed 0"
}

@test "a library's own generator, which every fork shares, is found out" {
	mkdir ../libraries
	printf '%s\n' 'import os' 'seed = int(os.environ["REPRO_SEED"])' >../libraries/early.py
	script 'import early' 'assert early.seed < 6'
	verdict reproduced --seeds 0..8 --mount ../libraries:/libraries -e PYTHONPATH=/libraries
	equals "$(cell '.failing_seeds | tojson')" '[6,7,8]'
}

@test "variables before an import, sets, a hidden module and an open GPU mean cold trials" {
	script 'import os' 'class Settings: os.environ["OMP_NUM_THREADS"] = "1"' 'import json'
	verdict not-reproduced --seeds 0..3
	went_cold "the script uses environment variables before an import"
	script 'assert next(iter({"a", "b"})) == "a"'
	verdict reproduced --seeds 0..3
	went_cold "bug.py uses sets"
	script 'import json'
	touch re.py
	verdict reproduced --seeds 0..3
	went_cold ""
	rm re.py
	mkdir ../libraries
	echo 'device = open("/dev/nvidia0")' >../libraries/cuda.py
	script 'import cuda'
	proxy --host-config '{"Devices": [{"PathOnHost": "/dev/null", "PathInContainer": "/dev/nvidia0", "CgroupPermissions": "rw"}]}'
	verdict not-reproduced --seeds 0..3 --mount ../libraries:/libraries -e PYTHONPATH=/libraries
	went_cold "the imports initialise the GPU"
}

@test "what the imports print counts in every trial, and a script that cannot run is not run for every seed" {
	script 'import this'
	verdict reproduced --seeds 0..4 --expect Namespaces
	equals "$(cell '[.reproduced, .warm_runs] | tojson')" '[5,4]'
	script 'import absent'
	verdict inconclusive --seeds 0..99
	equals "$(cell .runs)" 3
}
