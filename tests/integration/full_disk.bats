#!/usr/bin/env bats
# Every command that writes a file, on a full disk: it fails loudly, and the old file is whole.
# shellcheck disable=SC2119 # serve_index needs no options here

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_engine
	[ "$LAB_ENGINE" = private ] || skip "this needs root, to mount a small disk"
	disk=$BATS_TEST_TMPDIR/disk
	mkdir "$disk"
	as_root mount -t tmpfs -o "size=64k,uid=$(id -u),mode=755" tmpfs "$disk"
	script 'rate = 3' 'print("x" * 9000)' 'print(rate / 0)'
}

teardown() {
	[ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
	[ -z "${disk:-}" ] || as_root umount --lazy "$disk"
}

fill() {
	cat /dev/zero >>"$disk/filler" 2>/dev/null || true
}

# spares NAME COMMAND...: with an old NAME on the full disk, the command fails and says why.
spares() {
	rm -f "$disk"/*
	echo old >"$disk/$1"
	fill
	run -125 repro "${@:2}"
	contains "$output" "cannot write '$disk/$1': No space left on device"
	equals "$(cat "$disk/$1") $(find "$disk" -type f | wc -l)" "old 2"
}

@test "a report, a page, a bundle and a reply never replace a good file with part of one" {
	local format
	for format in html junit markdown; do spares out matrix bug.py -i "$PYTHON" "--$format" "$disk/out"; done
	spares out report -o "$disk/out"
	spares out pack -o "$disk/out"
	serve_index
	spares out bisect bug.py -i "$PYTHON" --across 'numpy>=1.11' --seed 1 --html "$disk/out"
	issue Odd 'ZeroDivisionError: division by zero' 'print(1 / 0)'
	spares out triage issue.md -i "$PYTHON" -o "$disk/out"
	spares out triage issue.md -i "$PYTHON" --html "$disk/out"
}

@test "minimize does not claim a file that it could not write, and its record has the result" {
	spares small.py minimize bug.py -i "$PYTHON" -o "$disk/small.py"
	lacks "$output" "written to"
	equals "$(jq -c '.minimized | [.path, .tokens < .original_tokens]' "$XDG_DATA_HOME"/repro/records/*.json)" '[null,true]'
}

@test "--save counts only whole files, and leaves no part of one" {
	script 'open("a", "w").write("small")' 'open("b", "w").write("x" * 100000)'
	answers 125 run bug.py -i "$PYTHON" --save "$disk/saved"
	contains "$(cat ../stderr)" "cannot write '$disk/saved/b': No space left on device"
	equals "$(recorded .verdict)" not-reproduced
	equals "$(cell .sandbox.workspace.saved_files)" "$(find "$disk/saved" -type f -size +0 | wc -l)"
	equals "$(find "$disk/saved" -type f ! -name a)" ""
}

@test "a lock is left as it was" {
	cd "$disk"
	repro images lock "$PYTHON"
	cp images.lock "$BATS_TEST_TMPDIR/before"
	fill
	run -125 repro images lock "$PADDLE"
	contains "$output" "No space left on device"
	run -125 repro images unlock "$PYTHON"
	cmp images.lock "$BATS_TEST_TMPDIR/before"
}

@test "an output keeps its mode and its link, obeys the umask, and may be a stream" {
	verdict reproduced
	install -m 600 /dev/null ../real.md
	ln -s real.md ../link.md
	repro report -o ../link.md
	equals "$(stat -c %a ../real.md) $(readlink ../link.md)" "600 real.md"
	grep -q ZeroDivisionError ../real.md
	(umask 077 && repro pack -o ../private.zip)
	equals "$(stat -c %a ../private.zip)" 600
	contains "$(repro report -o /dev/stdout)" ZeroDivisionError
	run -125 repro report -o /dev/full
}
