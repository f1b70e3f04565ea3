#!/usr/bin/env bats
# storm.py, on an engine of its own.
# shellcheck disable=SC2119 # serve_index needs no options here

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

teardown() {
	[ ${#started[@]} = 0 ] || kill "${started[@]}"
	[ -z "${own:-}" ] || engine_stop "$own"
}

@test "2,000 faulted runs leave no wrong verdict, damaged record, container or volume" {
	[ "$LAB_ENGINE" = private ] || skip "this needs root, to start an engine"
	serve_index
	own=$LAB_DIR/storm
	engine_start "$own"
	export DOCKER_HOST=unix://$own/docker.sock
	run "$LAB_CACHE/tools/bin/python" "$BATS_TEST_DIRNAME/storm.py" "$REPRO" "$own" \
		". '$LAB_SOURCE/scripts/lib/lab.sh'; engine_restart '$own'"
	printf '# %s\n' "${lines[@]}" >&3
	[ "$status" = 0 ]
}
