#!/usr/bin/env bats
# Dated builds, on a loopback index that is laid out like PyTorch's and Paddle's.
# shellcheck disable=SC2016,SC2119 # backticks are Markdown, and helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "nightlies are bisected, and the nearest stands in for one that is gone" {
	serve_index
	local nightly=(--pre --extra-index-url "http://$INDEX/nightly" -i "$PYTHON" --seed 1)
	script 'import numpy' 'assert numpy.version < "2.1.dev20250119"'
	answers 0 bisect bug.py --across 'numpy>=2.1.dev0,<2.1a1' --bad 2.1.dev20250125 "${nightly[@]}"
	contains "$(boundaries)" "introduced numpy==2.1.dev20250118"
	contains "$(recorded '.notes[]')" "the nearest build is numpy==2.1.dev20250126"
	script 'import preview' 'assert preview.version < "1.1.dev20250123"'
	answers 0 bisect bug.py --across 'preview>=1.1.dev0' "${nightly[@]}"
	equals "$(boundaries)" "introduced preview==1.1.dev20250122 preview==1.1.dev20250123"
}

@test "a report's nightly is run, or else the nearest build" {
	serve_index
	issue Odd 'numpy 2.1.dev20250115+cpu. It raises `ValueError: the sum is odd`.' \
		'import numpy' 'if "dev" in numpy.version:' '    raise ValueError("the sum is odd")'
	concludes confirmed 1 issue.md --extra-index-url "http://$INDEX/nightly"
	equals "$(cell '.role + " " + .environment.packages.numpy')" "nearest 2.1.dev20250116+cpu"
	contains "$(recorded '.notes[]')" "no longer on the index"
}

@test "a bisection of releases offers that of the commits between them" {
	serve_index
	script 'import numpy' 'assert numpy.version in ("1.8", "1.9"), "too new"'
	answers 0 bisect bug.py --across numpy --expect 'too new' --seed 1 -i "$PYTHON"
	equals "$(recorded .next)" \
		"find the commit: repro bisect bug.py --project https://github.com/numpy/numpy --good v1.9 --bad v1.10 --image $PYTHON --expect 'too new'"
	script 'import numpy, os' 'if numpy.version not in ("1.8", "1.9"): os._exit(7)'
	answers 0 bisect bug.py --across numpy --expect-exit 7 --seed 1 -i "$PYTHON"
	contains "$(recorded .next)" "--image $PYTHON --expect-exit 7"
}
