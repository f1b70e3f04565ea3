#!/usr/bin/env bats
# Real public bugs on real wheels. Each script and log was rewritten from the report
# named in its test, and each verdict is model-labelled.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# check CASE [OPTIONS...] -- IMAGE=VERDICT...; with no options, the case's log is the expectation.
check() {
	local folder=$BATS_TEST_DIRNAME/$1 options=() pair
	shift
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	[ ${#options[@]} -gt 0 ] || options=(--expect-log "$folder/error.txt")
	for pair in "${@:2}"; do
		gives "${pair#*=}" "$folder/repro.py" --image "lab/${pair%=*}" "${options[@]}"
	done
}

@test "openai/gym#3294: np.bool8 is gone in NumPy 2" {
	local results=(gym:0.26.1-numpy2.0.0=reproduced gym:0.26.1-numpy1.26.4=not-reproduced)
	check gym-bool8-numpy2 -- "${results[@]}"
	# The passing release warns of the same name.
	check gym-bool8-numpy2 --expect bool8 -- "${results[@]}"
}

@test "numpy/numpy#24203: beta hangs" {
	check numpy-beta-hang --expect-hang --timeout 10 -- numpy:1.25.0=reproduced numpy:1.26.4=not-reproduced
}

@test "numpy/numpy#26922: isin overflows" {
	check numpy-isin-uint64-overflow -- numpy:1.26.4=not-reproduced numpy:2.0.0=reproduced numpy:2.3.5=not-reproduced
}

@test "numpy/numpy#27984: lexsort crashes" {
	check numpy-lexsort-stringdtype-segv -- numpy:1.26.4=different-failure numpy:2.0.0=reproduced numpy:2.3.5=not-reproduced
}

@test "numpy/numpy#29609: wald is negative for some seeds" {
	local log=$BATS_TEST_DIRNAME/numpy-wald-seed-negative/error.txt
	check numpy-wald-seed-negative --expect-log "$log" --seed 0 -- numpy:1.25.0=reproduced numpy:2.0.0=reproduced numpy:2.3.5=not-reproduced
	check numpy-wald-seed-negative --expect-log "$log" --seed 1 -- numpy:2.0.0=not-reproduced
	local sweep=("${log%/*}/repro.py" --image lab/numpy:2.0.0 --seeds 0..99) cold
	gives reproduced "${sweep[@]}" --cold
	cold=$(cell '.failing_seeds | tojson')
	gives reproduced "${sweep[@]}"
	equals "$(cell '.failing_seeds | "\(length) \(tojson)"')" "43 $cold"
}

@test "pytorch/pytorch#142453: zero groups is SIGFPE" {
	check torch-channel-shuffle-fpe -- torch:1.10.2=different-failure torch:2.6.0=reproduced
}

@test "pytorch/pytorch#132179: PyTorch 2.1 cannot use NumPy 2" {
	check torch-numpy2-conflict -- torch:2.1.2-numpy2.0.0=reproduced torch:1.10.2=not-reproduced torch:2.6.0=not-reproduced
}

@test "pytorch/pytorch#103749: a fully masked row is NaN" {
	check torch-sdpa-masked-row-nan --expect-nan -- torch:1.10.2=different-failure torch:2.1.2-numpy2.0.0=reproduced torch:2.6.0=not-reproduced
}

@test "facebookresearch/fairseq#4525: TH/TH.h is gone" {
	check torch-th-header -- torch:1.10.2=not-reproduced torch:2.6.0=reproduced
}

# PyPI's 1.10.2 is a CUDA build and has the header. conda-forge's CPU builds never had it.
@test "pytorch/pytorch#73520: THC/THC.h is gone" {
	check torch-thc-header -- torch:1.10.2=not-reproduced torch:2.6.0=reproduced
}
