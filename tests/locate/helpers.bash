# shellcheck shell=bash
# Comparing the programs of this folder with and without a fault of programs/site-packages/faults.py.

# shellcheck source=tests/helpers.bash
. "$(dirname "${BASH_SOURCE[0]}")/../helpers.bash"

PROGRAMS=$LAB_SOURCE/tests/locate/programs

# finds FINDING ARGUMENTS...: `repro compare` gives that finding and its exit status. Sets $record.
finds() {
	local finding=$1 wanted=0 status=0
	shift
	[ "$finding" != diverges ] || wanted=1
	[ "$finding" != unknown ] || wanted=125
	record=$(repro compare --json "$@" 2>"$BATS_TEST_TMPDIR/stderr") || status=$?
	if [ "$status" != "$wanted" ] || [ "$(compared .finding.id)" != "$finding" ]; then
		fail "$*: expected $finding, got status $status" "$(tail "$BATS_TEST_TMPDIR/stderr")" \
			"$(compared '{finding, divergence, notes}')"
	fi
}

# compared FILTER: a part of the last record.
compared() {
	jq -r "$1" <<<"$record"
}

# with_fault FINDING FAULT PROGRAM OPTIONS...
with_fault() {
	finds "$1" "$PROGRAMS/$3" --vary "FAULT=,$2" -e PYTHONPATH=/workspace/site-packages "${@:4}"
}

# locates FAULT PROGRAM OPTIONS...: the divergence is what a comment "# FAULT: PHASE KIND OCCURRENCE" says.
locates() {
	with_fault diverges "$@"
	equals "$(compared '.divergence | "\(.file):\(.line):\(.phase) \(.kind) \(.occurrence)"')" \
		"$(cd "$PROGRAMS" && grep -noP "# $1: \K\w+ \w+ \d+" -- *.py)"
}

# locates_each PROGRAM OPTIONS...: every fault that the program marks.
locates_each() {
	local fault faults
	faults=$(grep -oP '# \K[\w-]+(?=: (for|back)ward)' "$PROGRAMS/$1")
	for fault in $faults; do locates "$fault" "$@"; done
}

# traces NAMES OPTIONS...: the programs of nan.txt whose names start so get their verdicts and origins.
traces() {
	python3 "$LAB_SOURCE/tests/lab/check_verdicts.py" "$REPRO" "$1" "$LAB_SOURCE/tests/locate/nan.txt" -- "${@:2}"
}
