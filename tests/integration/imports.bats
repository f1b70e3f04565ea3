#!/usr/bin/env bats
# A library that cannot be imported, by the environment's fault or by the script's.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "an environment that cannot import its library is inconclusive, unless that is expected" {
	# shellcheck disable=SC2016 # for the image's shell
	derive broken-imports lab/numpy:2.0.0 'cd /usr/local/lib/python3.11/site-packages
		: >numpy/_core/numeric.py; mkdir jax scipy pandas
		echo "import os; os.abort()" >jax/__init__.py
		echo "def (" >scipy/__init__.py
		head -c 9 /dev/zero >pandas/__init__.py'
	script 'import numpy' 'assert numpy.ones(2).sum() == 3'
	gives inconclusive bug.py --image broken-imports --seeds 0..3
	because import "'import numpy' fails"
	gives inconclusive bug.py --image broken-imports --expect AssertionError
	gives inconclusive bug.py --image broken-imports --expect-exit 1
	gives reproduced bug.py --image broken-imports --expect "$(cell '.failure.summary[:40]')"
	for module in jax scipy pandas; do
		script "import $module"
		gives inconclusive bug.py --image broken-imports
		because import "'import $module' fails"
	done
	docker rmi broken-imports
}

@test "a script that breaks an import has failed by its own doing" {
	local image=(--image lab/numpy:2.0.0)
	script 'import os' 'os.environ["NPY_DISABLE_CPU_FEATURES"] = "SSE2 NEON"' 'import numpy'
	gives reproduced bug.py "${image[@]}"
	script 'import numpy'
	gives reproduced bug.py "${image[@]}" -e 'NPY_DISABLE_CPU_FEATURES=SSE2 NEON'
	echo 'Integral = None' >numbers.py
	gives reproduced bug.py "${image[@]}"
	contains "$(cell .stderr)" numpy/__init__.py
}
