#!/usr/bin/env bats
# The package store, further indexes, and pip in place of uv.
# shellcheck disable=SC2119,SC2016 # the helpers take options, and commands for another shell

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_engine
	script 'import leaf' 'print(leaf.version)'
}

installed() {
	cell '.environment.pip.installed | to_entries | sort_by(.key) | map(.key + "==" + .value) | join(" ")'
}

# listed KIND MEMBER [OPTIONS...]: that member of gc's rows of that kind.
listed() {
	repro gc --json "${@:3}" | jq -r --arg kind "$1" "[.[] | select(.kind == \$kind) | (.$2)] | join(\" \")"
}

# in_store COMMAND: run it as root, in the package store.
in_store() {
	docker run --rm --network none -v "$(listed packages name --dry-run):/store" -w /store \
		"$LAB_REGISTRY/lab/base:1" sh -ec "$1"
}

@test "environments share a wheel's files and bytecode, and a script reaches only its own, to read" {
	serve_index --html
	cat >bug.py <<-'END'
		import heavy, os, subprocess
		print(os.stat(heavy.__file__).st_ino, os.stat(heavy.__cached__).st_ino)
		assert subprocess.check_output("heavy") == b"1.0\n"
		for attack in (lambda: open(heavy.__file__, "a"), lambda: os.listdir("/opt/repro-packages/trees"),
		               lambda: os.chmod("/opt/repro-packages/trees", 0o755)):
		    try:
		        attack()
		    except OSError:
		        continue
		    raise AssertionError
	END
	verdict not-reproduced --with heavy --with leaf==1.0 --expect AssertionError
	local first size
	first=$(cell .stdout) size=$(listed packages bytes --dry-run)
	: >"$INDEX_REQUESTS"
	verdict not-reproduced --with heavy --with leaf==2.0 --expect AssertionError
	equals "$(cell .stdout)" "$first"
	lacks "$(cat "$INDEX_REQUESTS")" heavy-1.0
	lacks "$(cat ../stderr)" pip
	equals "$(listed packages "bytes > 21e6 and .bytes - $size < 1e5" --dry-run)" true
	equals "$(listed environment 'bytes < 1000000' --dry-run)" "true true"
	equals "$(listed packages outcome) $(listed packages outcome)" "removed "
}

@test "damage to the store is noticed and mended, with the same versions" {
	serve_index
	verdict not-reproduced --with branch --exclude-newer 2024-01-01
	local damage
	for damage in ': >"$(find . -name leaf.py | head -n 1)"' 'find . -name "leaf.*.pyc" -delete' \
		'find . -name .listing -exec truncate -s 20 {} +' 'rm -r ./*'; do
		in_store "$damage"
		verdict not-reproduced --with branch --exclude-newer 2024-01-01
		equals "$(cell .stdout) $(installed)" "1.0 branch==1.0 leaf==1.0"
		contains "$(cell '.notes | join(";")')" "was damaged"
	done
	# With no index it cannot be mended, and that is no evidence.
	in_store ': >"$(find . -name leaf.py | head -n 1)"'
	PIP_RETRIES=0 PIP_INDEX_URL=http://127.0.0.1:1/simple verdict inconclusive --with branch --exclude-newer 2024-01-01
	because install "cannot be reached"
}

@test "gc and --drop beside a run free just what that run does not have" {
	# With no hashes, uv keeps a second copy of each wheel.
	serve_index --html
	verdict not-reproduced --with heavy --with leaf
	equals "$(listed packages "bytes > $(in_store 'du -sb . | cut -f1') - 1e6" --dry-run)" true
	script 'import os, time' 'print("ready")' 'while True: time.sleep(0.1); open("/opt/repro/env/bin/leaf").close()'
	start_in_background --with leaf --timeout 60
	equals "$(listed packages '"outcome"')" "removed in use"
	equals "$(in_store 'find . -name heavy.bin')" ""
	mkdir other && echo 'import heavy' >other/bug.py
	answers 0 matrix other/bug.py --image "$PYTHON" --with heavy --with leaf --drop
	equals "$(in_store 'find . -name heavy.bin; find . -name leaf.py | wc -l')" 2
	gives not-reproduced other/bug.py --image "$PYTHON" --with heavy
	lacks "$(cat ../stderr)" pip
	kill -0 "$client"
}

@test "an install that is killed in mid-download holds up no other" {
	serve_index --stall heavy
	"$REPRO" run bug.py --image "$PYTHON" --with leaf --with heavy >/dev/null 2>&1 3>&- &
	wait_until 60 grep -q heavy-1.0 "$INDEX_REQUESTS"
	kill -9 $!
	serve_index
	verdict not-reproduced --with heavy --with leaf==2.0
	equals "$(installed)" "heavy==1.0 leaf==2.0"
}

@test "--extra-index-url adds releases, and its 403 means that it lacks a project" {
	serve_index --login me:hunter22
	export PIP_INDEX_URL=http://me:hunter22@$INDEX/simple
	local nightly=http://me:hunter22@$INDEX/nightly
	verdict not-reproduced --with branch==1.0 --with 'leaf>=3.0.dev0' --extra-index-url "$nightly"
	equals "$(installed)" "branch==1.0 leaf==3.0.dev20250101"
	lacks "$(cat ../stderr)" pip
	contains "$(repro report)" "--extra-index-url http://$INDEX/nightly"
	verdict inconclusive --with absent --extra-index-url "$nightly"
	because install "it has no such project"
	verdict inconclusive --with paddlepaddle-gpu==3.0.0
	contains "$(cell .next)" "--extra-index-url https://www.paddlepaddle.org.cn/"
	equals "$(in_store 'grep -rl hunter22 . || true')" ""
	run -1 grep -r hunter22 "$XDG_DATA_HOME" "$XDG_CACHE_HOME"
	run -2 repro run bug.py --with leaf --extra-index-url 'index.example/simple'
	contains "$output" "expected the http or https address"
}

@test "an extra index that is down is passed over if it is pip's, and not if it is this command's" {
	serve_index
	export PIP_RETRIES=0
	PIP_EXTRA_INDEX_URL=http://127.0.0.1:1/simple verdict not-reproduced --with leaf
	contains "$(cell '.notes[0]')" "127.0.0.1:1 did not answer"
	verdict inconclusive --with leaf --extra-index-url http://127.0.0.1:1/simple
	because install "127.0.0.1:1 cannot be reached"
}

@test "a run with no GPU takes CPU builds where their index answers, and nothing else from there" {
	serve_index
	printf '[torch]\ncpu-index = http://%s/cpu\n' "$INDEX" >"$XDG_CONFIG_HOME/repro/frameworks.conf"
	verdict not-reproduced --with vision --with leaf
	equals "$(installed)" "leaf==2.0 torch==9.0+cpu vision==1.0"
	printf '[torch]\ncpu-index = http://127.0.0.1:1/cpu\n' >"$XDG_CONFIG_HOME/repro/frameworks.conf"
	verdict not-reproduced --with torch==9.0+cpu --with leaf
	equals "$(installed)" "heavy==1.0 leaf==2.0 torch==9.0"
	contains "$(cell '.notes[0]')" "this is the usual build"
}

@test "what a release needs and does not declare comes with it, unless its version is given" {
	serve_index
	printf '[paddlepaddle]\nneeds = >=9: setuptools<80 branch\nbounds = *: leaf<2 numpy<2\n' >"$XDG_CONFIG_HOME/repro/frameworks.conf"
	verdict not-reproduced --with toolkit
	equals "$(installed)" "branch==1.0 leaf==1.0 paddlepaddle==9.0 setuptools==70.0 toolkit==1.0"
	verdict not-reproduced --with paddlepaddle --with setuptools==90.0 --with branch==1.1
	equals "$(installed)" "branch==1.1 leaf==2.0 paddlepaddle==9.0 setuptools==90.0"
}

@test "a folder of wheels with no index, and so no uv, still fills the store" {
	serve_index
	mkdir -m 755 ../wheels
	curl -sf --noproxy '*' --output-dir ../wheels -O "http://$INDEX/files/{leaf-1.0,branch-1.0}-py3-none-any.whl"
	PIP_NO_INDEX=1 PIP_FIND_LINKS=$BATS_TEST_TMPDIR/wheels verdict not-reproduced --with branch
	equals "$(installed)" "branch==1.0 leaf==1.0"
	verdict not-reproduced --with leaf==1.0
	equals "$(in_store 'find . -name leaf.py -links 3 | wc -l')" 3
	# uv refuses a dependency that is given by URL.
	script 'import built'
	verdict not-reproduced --with lure --allow-source-builds
}

@test "an install that loses the race to make the store goes on" {
	serve_index
	proxy --upload 'Error processing tar file(exit status 1): mkdir /opt/repro-packages/trees: file exists'
	verdict not-reproduced --with leaf
	equals "$(grep -c 'archive?path=/opt/repro-packages"' "$REQUESTS")" 2
}
