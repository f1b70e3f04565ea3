#!/usr/bin/env bats
# Public reports, retold in reports/ in their original form. Their truth.json is model-labelled.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# Installing is most of the time, so the tests share one store.
setup() {
	fresh_user
	needs_engine
	export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
}

teardown() {
	collect_records
}

teardown_file() {
	XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache repro gc >/dev/null 2>&1 || true
}

# conclusion_of FOLDER OPTIONS...
conclusion_of() {
	{ repro triage "$1/issue.md" --json "${@:2}" 2>/dev/null || true; } | jq -r .conclusion
}

@test "each report gets one of its right conclusions" {
	local folder got wrong=()
	for folder in "$BATS_TEST_DIRNAME"/reports/*; do
		got=$(conclusion_of "$folder")
		jq -e --arg got "$got" '.right | index($got)' "$folder/truth.json" >/dev/null || wrong+=("${folder##*/}: $got")
	done
	equals "${wrong[*]}" ""
}

@test "a release that is free of a report's bug never confirms it" {
	local folder release got wrong=() count=0
	for folder in "$BATS_TEST_DIRNAME"/reports/*; do
		for release in $(jq -r '.results | to_entries[] | select(.value == "not-reproduced") | .key' "$folder/truth.json"); do
			got=$(conclusion_of "$folder" --with "$release")
			[[ $got == @(not-reproduced|needs-*|fails-differently) ]] || wrong+=("${folder##*/} $release: $got")
			count=$((count + 1))
		done
	done
	equals "$count ${wrong[*]}" "13 "
}
