#!/usr/bin/env bats
# The origin of a NaN, on NumPy. tests/locate has the other frameworks.

# shellcheck source=tests/locate/helpers.bash
. "$BATS_TEST_DIRNAME/../locate/helpers.bash"

@test "a NaN is traced back through the infinity that made it, and past a mask" {
	script 'import numpy as np' 'mask = np.array([0, -np.inf])' 'for size in (1, 10, 1000):' \
		'    e = np.exp(size + mask)' '    print(e / e.sum())'
	run -1 repro run bug.py -i lab/numpy:2.0.0 --expect-nan
	contains "$output" "bug.py:4, exp (occurrence 3, forward pass): it makes an infinity"
	contains "$output" "bug.py:5, truediv (occurrence 3, forward pass): there that becomes NaN"
}

@test "a NaN that is masked away is passed over, and one from another thread has no origin" {
	traces 'numpy-masked-away-first|python-in-another-thread' -i lab/numpy:2.0.0
}
