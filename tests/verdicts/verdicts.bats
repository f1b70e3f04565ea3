#!/usr/bin/env bats
# Every script of this folder, on each engine. tests/integration/facts.bats has a few for CI.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "on Docker" {
	judges_rightly . --image lab/numpy:2.0.0
}

@test "on bwrap" {
	needs_bwrap
	judges_rightly . --engine=bwrap --with=pytest --image "$SYSTEM_PYTHON" --with numpy==2.0.0
}
