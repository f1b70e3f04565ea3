#!/usr/bin/env bats
# Bisecting the real bugs of tests/cases over the package index's releases.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# finds CASE BOUNDARIES OPTIONS...; the case's log is the expectation, if it has one.
finds() {
	local folder=$LAB_SOURCE/tests/cases/$1 log=()
	[ ! -e "$folder/error.txt" ] || log=(--expect-log "$folder/error.txt")
	answers 0 bisect "$folder/repro.py" "${log[@]}" "${@:3}"
	echo "# $1: $(boundaries); $(jq -r .finding.text <<<"$record")" >&3
	equals "$(boundaries | sed -E 's/[a-z]+==//g')" "$2"
}

@test "NumPy: an island, a crash, a hang, a flaky bug, and its conflict with Gym" {
	local all=(--across 'numpy>=1.24,<2.4')
	finds numpy-isin-uint64-overflow 'introduced 1.26.4 2.0.0; fixed 2.0.0 2.0.1' "${all[@]}"
	finds numpy-lexsort-stringdtype-segv 'introduced null 2.0.0; fixed 2.2.0 2.2.1' "${all[@]}"
	contains "$(jq -r '.boundaries[0].neighbour.summary' <<<"$record")" StringDType
	finds numpy-beta-hang 'fixed 1.25.2 1.26.0' "${all[@]}" --expect-hang --timeout 5
	finds numpy-wald-seed-negative 'fixed 2.3.3 2.3.4' "${all[@]}"
	finds gym-bool8-numpy2 'introduced 1.26.4 2.0.0' "${all[@]}" --with gym==0.26.1 --allow-source-builds
}

@test "PyTorch 1.11: the TH and THC headers go, and a crash comes" {
	local old=(--across 'torch>=1.10,<1.12')
	finds torch-thc-header 'introduced 1.10.2 1.11.0' "${old[@]}"
	equals "$(jq -r '.boundaries[0].compare' <<<"$record")" https://github.com/pytorch/pytorch/compare/v1.10.2...v1.11.0
	finds torch-th-header 'introduced 1.10.2 1.11.0' "${old[@]}"
	finds torch-channel-shuffle-fpe 'introduced null 1.11.0' "${old[@]}"
}

@test "PyTorch 2: NumPy 2 works, a masked row is no longer NaN, and the crash becomes an error" {
	finds torch-numpy2-conflict 'fixed 2.2.2 2.3.0' --across 'torch>=2.2.2,<=2.3.0' --with numpy==2.0.0 --drop
	finds torch-sdpa-masked-row-nan 'fixed 2.4.1 2.5.0' --across 'torch>=2.4.1,<=2.5.0' --expect-nan --drop
	finds torch-channel-shuffle-fpe 'fixed 2.7.1 null' --across 'torch>=2.7.1,<=2.8.0' --drop
	contains "$(jq -r '.boundaries[0].neighbour.summary' <<<"$record")" "must be positive"
}

@test "paddle.fluid is gone from every release since 2.6" {
	script 'import paddle.fluid'
	answers 125 bisect bug.py --across 'paddlepaddle>=2.6' --with setuptools --expect "No module named 'paddle.fluid'" --seed 1 --drop
	echo "# paddle.fluid: $(cells '.environment.name + ":" + .verdict')" >&3
	equals "$(jq -r .finding.id <<<"$record")" always
}
