#!/usr/bin/env bats
# --expect-leak on the programs of this folder. tests/integration/measures.bats has one for CI.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# tells_leaks FILE OPTIONS...
tells_leaks() {
	python3 "$LAB_SOURCE/tests/lab/check_verdicts.py" "$REPRO" . "$BATS_TEST_DIRNAME/$1" -- --expect-leak "${@:2}"
}

@test "Python and NumPy" {
	tells_leaks numpy.txt --image lab/numpy:2.0.0
}

@test "PyTorch" {
	tells_leaks torch.txt --image lab/torch:2.6.0
}

@test "Paddle" {
	tells_leaks paddle.txt --image "$PADDLE"
}
