#!/usr/bin/env bats
# The package store with real wheels, on Docker and on bwrap.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# stored ENGINE: the megabytes that gc counts for its packages and environments.
stored() {
	repro gc --engine "$1" --dry-run --json | jq 'map(select(.kind | test("packages|environment")).bytes) | add / 1e6 | floor'
}

@test "ten NumPy releases beside one PyTorch hold one PyTorch" {
	script 'import os, numpy, torch' 'print(os.stat(torch._C.__file__).st_ino)'
	verdict not-reproduced --with torch==2.6.0 --with numpy==1.26.4
	local one
	one=$(stored docker)
	answers 0 matrix bug.py --image "$PYTHON" --with torch==2.6.0 --across 'numpy>=2.0.0,<=2.2.2'
	equals "$(cells .stdout | xargs -n 1 | uniq -c | awk '{print $1}')" 10
	echo "# one environment $one MB, eleven $(stored docker) MB" >&3
	[ "$(stored docker)" -lt $((one + 10 * 100)) ]
}

@test "eight installs at once, one of them killed, beside a gc that runs all the time" {
	needs_bwrap
	script 'import pandas, numpy' 'print(pandas.Series([1, 2]).sum(), numpy.__version__)'
	local engine numpy clients tidier each numpys=(1.26.4 2.0.0 2.0.1 2.0.2 2.1.0 2.1.1 2.1.2 2.1.3)
	for engine in docker bwrap; do
		clients=()
		for numpy in "${numpys[@]}"; do
			"$REPRO" run bug.py --engine "$engine" --image "$PYTHON" --with pandas==2.2.3 --with "numpy==$numpy" >"../$numpy" 2>&1 3>&- &
			clients+=($!)
		done
		while sleep 1; do repro gc --engine "$engine" || touch ../gc-failed; done >../gc 2>&1 3>&- &
		tidier=$! && started+=($!)
		wait_until 120 grep -q 'downloading numpy' ../1.26.4
		kill -9 "${clients[0]}"
		for each in "${clients[@]:1}"; do wait "$each" || fail "$(tail ../2.*)"; done
		kill "$tidier"
		[ ! -e ../gc-failed ] || fail "$(cat ../gc)"
		for numpy in "${numpys[@]:1}"; do contains "$(cat "../$numpy")" "3 $numpy"; done
		verdict not-reproduced --engine "$engine" --with pandas==2.2.3 --with numpy==1.26.4
	done
}

@test "an install that fills the disk says so, and leaves the store fit for use" {
	needs_bwrap
	[ "$LAB_ENGINE" = private ] || skip "this needs root, to mount a small disk"
	local disk=$BATS_TEST_TMPDIR/disk size
	mkdir "$disk"
	as_root mount -t tmpfs -o "size=20m,uid=$(id -u),mode=755" tmpfs "$disk"
	export XDG_CACHE_HOME=$disk/cache
	script 'import numpy, six'
	# The disk fills as uv is unpacked, as NumPy is, and as that is compiled.
	for size in 20 80 112; do
		as_root mount -o "remount,size=${size}m" "$disk"
		verdict inconclusive --engine bwrap --with numpy==2.0.0 --with six
		because install "the disk is full"
	done
	as_root mount -o remount,size=200m "$disk"
	verdict not-reproduced --engine bwrap --with numpy==2.0.0 --with six
	as_root umount "$disk"
}
