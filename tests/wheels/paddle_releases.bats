#!/usr/bin/env bats
# Every release of Paddle on the package index can be imported, however it is asked for.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# The versions that have a wheel for some Python, by pip's account and not by repro's.
releases() {
	local minor
	for minor in 7 8 9 10 11 12 13 14; do
		"$LAB_CACHE/tools/bin/pip" index versions paddlepaddle --pre --only-binary :all: \
			--python-version "3.$minor" 2>/dev/null | sed -n 's/^Available versions: //p'
	done | tr -s ', ' '\n' | sort -uV
}

# imports VERSION OPTIONS...: that very release is imported.
imports() {
	gives not-reproduced bug.py "${@:2}" && equals "$(cell .environment.packages.paddlepaddle)" "$1"
}

@test "every Paddle release imports, by its image's name and by --with" {
	needs_bwrap
	local versions version name engine failed=()
	mapfile -t versions < <(releases)
	contains " ${versions[*]} " " 3.0.0 "
	script 'import paddle' 'print(paddle.__version__)'
	for version in "${versions[@]}"; do
		name=paddle-$version-cpu engine=docker
		# A listed name means an official image, and the lab has none. Without Docker it means the wheel.
		repro images list "$name" --json | jq -e '.[0].wheels' >/dev/null || engine=bwrap
		imports "$version" --image "$name" --engine "$engine" || failed+=("$name")
		imports "$version" --with "paddlepaddle==$version" || failed+=("paddlepaddle==$version")
		echo "# $version: $(cell .verdict) on Python $(cell .environment.python)" >&3
	done
	equals "${failed[*]}" ""
}
