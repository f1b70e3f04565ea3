#!/usr/bin/env bats
# What earlier releases stored must open whole. The files of tests/formats never change.
# shellcheck disable=SC2119 # serve_index needs no options here

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

ONE=$LAB_SOURCE/tests/formats/1

# store FILTER: the record, so changed, among the user's.
store() {
	mkdir -p "$XDG_DATA_HOME/repro/records"
	jq "$1" "$ONE/record.json" >"$XDG_DATA_HOME/repro/records/$(jq -r .id "$ONE/record.json").json"
}

@test "a record, a bundle, a lock and the configuration of format 1 open" {
	store .
	answers 0 report
	equals "$(recorded 'del(.report)')" "$(jq . "$ONE/record.json")"
	contains "$(recorded .report.body)" "KeyError: 0.13436424411240122"
	answers 1 replay "$ONE/bug.repro" --image "$PYTHON"
	equals "$(recorded '.replay | "\(.matches) \(.recorded_failure)"')" "true KeyError: 0.13436424411240122"

	cp "$ONE"/{images.conf,hints.conf} .
	script 'print("stale cache weights")'
	gives not-reproduced bug.py --image team:cpu
	equals "$(recorded '.hints[0].text')" "remove the cache weights"
	cp "$ONE/images.lock" .
	equals "$(repro images list team-cpu --json | jq -r '.[0].digest')" "$(jq -r '.images[].digest' images.lock)"
}

@test "the record of each command of format 1 opens whole, and its bundle and lock are used" {
	mkdir -p "$XDG_DATA_HOME/repro"
	cp -r "$ONE/records" "$XDG_DATA_HOME/repro/"
	equals "$(repro report --list --json | jq -r .command | xargs)" "run run run matrix bisect minimize diagnose triage replay run"
	local file
	for file in "$ONE"/records/*.json; do
		answers 0 report "$(jq -r .id "$file")"
		equals "$(recorded 'del(.report)')" "$(jq . "$file")"
		contains "$(recorded .report.body)" "$(jq -r '[.cells[].failure.type // empty, .cells[0].environment.image][0]' "$file")"
	done

	serve_index
	answers 1 replay "$ONE/packages.zip" --image "$PYTHON" --with numpy==1.10
	equals "$(recorded '.replay | "\(.matches) \(.same_output)"')" "true true"
	cp "$ONE/project.lock" images.lock
	equals "$(repro images list "$PYTHON" "$PADDLE" --json | jq -r '.[].digest')" "$(jq -r '.images[].digest' images.lock)"
}

@test "a newer format of each is refused, and left as it is" {
	store '.format = 2'
	run -125 repro report
	contains "$output" "newer repro"
	rm -r "$XDG_DATA_HOME/repro/records"
	mkdir new
	tar -xzf "$ONE/bug.repro" -C new
	sed -i 's/"format": 1/"format": 2/' new/repro.json
	tar -czf new.repro -C new .
	run -125 repro replay new.repro
	contains "$output" "newer repro"
	jq '.format = 2' "$ONE/images.lock" | tee before >images.lock
	run -125 repro images lock "$PYTHON"
	contains "$output" "newer repro"
	cmp before images.lock
	sed 's/format = 1/format = 2/' "$ONE/images.conf" >images.conf
	run -125 repro images
	contains "$output" "newer repro"
}

@test "an environment that pip filled, with a manifest of format 1, is used offline and checked for damage" {
	needs_bwrap
	serve_index
	script 'import leaf' 'print(leaf.version)'
	verdict not-reproduced --engine bwrap --with leaf
	local cache=$XDG_CACHE_HOME/repro name
	name=$(repro gc --engine bwrap --dry-run --json | jq -r '.[] | select(.kind == "environment").name')
	"$(readlink -f "$cache"/stores/*packages*/*/bin/python)" -m venv --without-pip ../old
	"$LAB_CACHE/tools/bin/pip" --python ../old/bin/python install --quiet leaf==1.0
	rm -r "$cache"/stores/*
	mv ../old "$cache/stores/$name"
	echo '{"format": 1, "id": "old", "installed": {"leaf": "1.0"}, "notes": [], "bytes": 1, "spares": {}}' >"$cache/layers/$name.json"
	PIP_INDEX_URL=http://127.0.0.1:1/ verdict not-reproduced --engine bwrap --with leaf
	equals "$(cell .stdout)" 1.0
	truncate --size 0 "$cache/stores/$name"/lib/*/site-packages/leaf.py
	verdict not-reproduced --engine bwrap --with leaf
	equals "$(cell .stdout)" 1.0
	contains "$(cell '.notes | join(";")')" "'leaf.py' was damaged"
}
