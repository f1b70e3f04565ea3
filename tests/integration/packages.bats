#!/usr/bin/env bats
# Derived environments, with a real uv and a loopback index of made-up projects.
# shellcheck disable=SC2119 # the helpers take options, not the test's arguments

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

@test "--with, a requirements file and a script's header add up, and the operator's version wins" {
	serve_index
	printf '\xef\xbb\xbf# 依赖\r\n-i https://elsewhere.invalid/simple\r\n\r\nbranch==1.0 \\\r\n  --hash=sha256:00  # why\r\n' >requirements.txt
	script '# /// script' '# dependencies = [' '#   "leaf==2.0",  # newest' '#   "paddlepaddle",' '# ]' '# ///' 'import leaf' 'print(leaf.version)'
	verdict not-reproduced -r requirements.txt --with leaf==1.0
	equals "$(installed)" "branch==1.0 leaf==1.0 paddlepaddle==9.0 setuptools==70.0"
	equals "$(cell .stdout)" 1.0
	contains "$(cell '.notes[0]')" "-i in 'requirements.txt' was ignored"
}

@test "--exclude-newer bounds dependencies too, and never guesses" {
	serve_index
	verdict not-reproduced --with branch --exclude-newer 2024-06-15
	equals "$(installed)" "branch==1.0 leaf==1.0"
	verdict not-reproduced --with branch --exclude-newer 2024-06-16
	equals "$(installed)" "branch==1.0 leaf==2.0"
	serve_index --html
	verdict inconclusive --with branch --exclude-newer 2024-01-01
	because install "does not say when"
}

@test "a source build needs leave, and sees none of the user's files or variables" {
	serve_index
	script 'import built'
	verdict inconclusive --with built
	because install "only as source"
	contains "$(cell .next)" --allow-source-builds
	verdict inconclusive --with lure
	because install "a dependency is given as source"
	LEAK=1 verdict not-reproduced --with built --allow-source-builds
}

# own_projects LINES...: the user's frameworks.conf.
own_projects() {
	printf '%s\n' "$@" >"$XDG_CONFIG_HOME/repro/frameworks.conf"
}

@test "a pre-release gets its pre-releases, and its vouched sources are built with no network or login" {
	serve_index --login me:hunter22
	export PIP_INDEX_URL=http://me:hunter22@$INDEX/simple
	own_projects '[kit]' 'source-only = vouched' '[other]' 'source-only = vouched-too'
	script 'import vouched, vouched_too'
	LEAK=1 verdict not-reproduced --with kit==1.0b1
	equals "$(installed)" "kit==1.0b1 leaf==2.0 preview==1.0rc2 vouched==1.0 vouched-too==1.0"
	contains "$(cell '.notes[0]')" "built from source, as frameworks.conf allows: vouched, vouched-too"
}

@test "only what the user's frameworks.conf names is built, also with pip, and a failed build says why" {
	serve_index --without-uv
	own_projects '[kit]' 'source-only = vouched vouched-broken'
	printf '[gym]\nsource-only = built\n' >frameworks.conf
	verdict inconclusive --with vouched==2.0
	because install "built is published only as source"
	lacks "$(cat "$INDEX_REQUESTS")" built-1.0.tar.gz
	verdict inconclusive --with vouched-broken
	because install "the build of vouched-broken 1.0 failed: AssertionError: no compiler"
}

@test "an override is used only where a project's own pins cannot be met" {
	serve_index
	own_projects '[strict]' 'overrides = <2: leaf>=1'
	verdict not-reproduced --with strict==1.0
	equals "$(installed) $(cell '.notes | length')" "leaf==1.0 strict==1.0 0"
	verdict not-reproduced --with strict==1.0 --with branch==1.1
	contains "$(cell '.notes[0]')" "own pins cannot all be met, so this has leaf 2.0"
}

@test "the image's framework is replaced only when it is named" {
	serve_index
	script 'pass'
	gives inconclusive bug.py --image "$PADDLE" --with toolkit
	because install "the image has paddlepaddle==2.6.2"
	gives inconclusive bug.py --image "$PADDLE" --with gpukit
	because install "would replace the image's paddlepaddle 2.6.2"
	gives inconclusive bug.py --image "$PADDLE" --with toolkit --with paddlepaddle
	echo paddlepaddle==9.0 >requirements.txt
	gives inconclusive bug.py --image "$PADDLE" -r requirements.txt
	gives not-reproduced bug.py --image "$PADDLE" --with toolkit --with paddlepaddle==9.0
	contains "$(cell '.notes[0]')" "replaces the image's paddlepaddle 2.6.2"
	equals "$(cell '.environment.packages | .paddlepaddle + " " + .numpy')" "9.0 1.26.4"
}

@test "uv resolves against an image's package that no index has" {
	serve_index
	script pass
	run repro run bug.py --image "$PADDLE" --with oldkit
	equals "$status" 0
	lacks "$output" "with pip"
}

@test "the image's commands use the added packages, and a Python that misses them is no evidence" {
	serve_index
	gives inconclusive --image "$PYTHON" --with leaf --expect leaf -- /usr/local/bin/python bug.py
	because install "another Python"
	local container
	container=$(docker run --detach --network none "$LAB_REGISTRY/library/python:3.11-slim" sh -c \
		'mkdir -p /own/leaf-0.1.dist-info; cd /usr/local/bin; printf "#!$PWD/python\nimport leaf\n" >tool; chmod +x tool')
	docker wait "$container"
	docker commit "$container" lab/tool:1
	gives not-reproduced --image lab/tool:1 --with leaf -- tool
	docker commit --change 'ENV PYTHONPATH=/own' "$container" lab/hiding:1
	gives inconclusive bug.py --image lab/hiding:1 --with leaf==1.0
	because install "own leaf hides"
	docker rm "$container"
}

@test "a header's date and Python count, and what gives way or is ignored is said" {
	serve_index
	script '# /// script' '# requires-python = ">=3.12"' '# dependencies = ["leaf"]' '# [tool.uv]' \
		'# exclude-newer = "2021-01-01T00:00:00Z"' '# ///' 'import itertools' 'itertools.batched'
	verdict inconclusive
	because missing-command "asks for Python >=3.12"
	equals "$(installed)" leaf==1.0
	echo leaf==2.0 >requirements.txt
	script '# /// script' '# dependencies = ["branch"]'
	verdict not-reproduced -r requirements.txt --with leaf==1.0
	contains "$(cell '.notes | join(";")')" "the file's leaf==2.0 gave way to yours;the script's header was ignored"
	verdict inconclusive --with leaf --exclude-newer 2019-01-01
	because install "as of 2019-01-01"
}

@test "a script that installs packages itself is no all-clear" {
	script 'import subprocess, sys' 'subprocess.run([sys.executable, "-m", "pip", "install", "--retries=0", "leaf"])'
	verdict inconclusive
	contains "$(cell .next)" --with
}

@test "with no image, a Python that has the wheels is chosen" {
	serve_index
	printf '[python-3.7]\nimage = lab/python:3.7\n' >images.conf
	script pass
	gives not-reproduced bug.py --with ancient
	equals "$(cell '.environment | .name + " " + .python[:3]')" "python-3.7 3.7"
	verdict inconclusive --with ancient
	because install "no wheel for Python 3.11, only for 3.7"
	script '# /// script' '# requires-python = "<3.8"' '# ///'
	gives not-reproduced bug.py
	equals "$(cell .environment.name)" python-3.7
}

@test "a failed install is inconclusive, says why, and leaves nothing" {
	serve_index
	verdict inconclusive --with leaf==4
	because install "it has 1.0, 2.0"
	verdict inconclusive --with branch==1.1 --with leaf==1.0
	because install "depends on leaf>=2"
	PIP_RETRIES=0 PIP_INDEX_URL=http://127.0.0.1:1/simple verdict inconclusive --with leaf
	because install "127.0.0.1:1 cannot be reached"
	lacks "$(repro gc --dry-run)" environment
}

@test "pip.conf's index and certificate are used, and its password is kept nowhere" {
	openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=index -addext subjectAltName=IP:127.0.0.1 \
		-keyout ../key.pem -out ../cert.pem 2>/dev/null
	cat ../key.pem ../cert.pem >../both.pem
	serve_index --login me:hunter22 --certificate ../both.pem
	unset PIP_INDEX_URL PIP_CERT PIP_CONFIG_FILE
	mkdir "$XDG_CONFIG_HOME/pip"
	printf '[global]\nindex-url = https://me:hunter22@%s/empty\nextra_index_url =\n    https://me:hunter22@%s/simple\ncert = %s\n' \
		"$INDEX" "$INDEX" "$BATS_TEST_TMPDIR/cert.pem" >"$XDG_CONFIG_HOME/pip/pip.conf"
	proxy
	script 'import os' 'os.system("grep -r hunter" "22 /opt/repro /proc/self/environ")'
	verdict not-reproduced --with leaf --with "branch @ https://me:hunter22@$INDEX/files/branch-1.0-py3-none-any.whl"
	equals "$(installed)" "branch==1.0 leaf==2.0"
	verdict inconclusive --with absent
	PIP_RETRIES=0 verdict inconclusive --with 'leaf @ http://127.0.0.1:1/leaf-1.0-py3-none-any.whl?token=hunter22'
	run -1 grep -r hunter22 "$XDG_DATA_HOME" "$XDG_CACHE_HOME" ../stderr "$REQUESTS"
}

@test "the proxy, and the index's own login in .netrc, are used" {
	serve_index --login me:hunter22
	printf 'machine other.invalid login a password b\nmachine index.invalid\n login me\n password hunter22\n' >../netrc
	NETRC=../netrc http_proxy=http://$INDEX PIP_INDEX_URL=http://index.invalid/simple PIP_TRUSTED_HOST=index.invalid \
		verdict not-reproduced --with leaf
	contains "$(cat "$INDEX_REQUESTS")" http://index.invalid/simple/leaf/
}

@test "a wheel file is installed, and again when it changes" {
	serve_index
	curl -sf --noproxy '*' -o leaf-1.0-py3-none-any.whl "http://$INDEX/files/leaf-1.0-py3-none-any.whl"
	verdict not-reproduced --with leaf-1.0-py3-none-any.whl
	touch leaf-1.0-py3-none-any.whl
	verdict not-reproduced --with leaf-1.0-py3-none-any.whl
	contains "$(cat ../stderr)" installing
}

@test "four processes build an environment once, and one that was pruned is built again" {
	serve_index
	repro images pull "$PYTHON"
	local clients=() each
	for each in 1 2 3 4; do
		repro run bug.py --image "$PYTHON" --with leaf >"../client$each" 2>&1 3>&- &
		clients+=($!)
	done
	for each in "${clients[@]}"; do wait "$each"; done
	equals "$(cat ../client* | grep -c installing)" 1
	docker volume rm "$(repro gc --dry-run --json | jq -r '.[] | select(.kind == "environment") | .name')"
	verdict not-reproduced --with leaf
	contains "$(cat ../stderr)" installing
	: >"$INDEX_REQUESTS"
	verdict not-reproduced --with leaf --reinstall
	contains "$(cat "$INDEX_REQUESTS")" /simple/leaf/
}

@test "an install that was killed is never used" {
	serve_index
	repro images pull "$PYTHON"
	"$REPRO" run bug.py --image "$PYTHON" --with leaf >/dev/null 3>&- &
	wait_until 30 grep -q leaf "$INDEX_REQUESTS"
	kill -9 $!
	verdict not-reproduced --with leaf
	contains "$(cat ../stderr)" installing
}

@test "a shell gets the run's very versions, even after gc, and a terminal" {
	serve_index
	verdict not-reproduced --with branch --exclude-newer 2024-01-01 -e A=b --seed 5
	repro gc
	rm "$XDG_CONFIG_HOME/repro/images.conf"
	echo changed >bug.py
	# shellcheck disable=SC2016 # for the sandbox's shell
	equals "$(repro shell "$(jq -r .id <<<"$record")" -- sh -c 'python bug.py; echo $A $REPRO_SEED' </dev/null)" $'1.0\nb 5'
	typing() {
		wait_until 30 grep -q '(repro)' ../screen
		printf 'tty; sleep 60\n'
		wait_until 10 grep -q /dev/pts ../screen
		printf '\003'
		sleep 0.5
		# shellcheck disable=SC2016 # for the sandbox's shell
		printf 'echo back$((1 + 1)); exit\n'
	}
	typing | command script -qefc "'$REPRO' shell" ../screen >/dev/null
	contains "$(cat ../screen)" back2
}

@test "gc frees ours alone, and nothing that is in use" {
	serve_index
	local theirs=theirs$RANDOM
	publish "$theirs/pulled:1" mark
	docker volume create "repro-$theirs"
	publish "$theirs/retagged:1" mark
	gives not-reproduced --image "$theirs/pulled:1" -- true
	gives not-reproduced --image "$theirs/retagged:1" -- true
	docker tag "$LAB_REGISTRY/lab/base:1" "$LAB_REGISTRY/$theirs/retagged:1"
	script 'import time' 'print("ready")' 'time.sleep(60)'
	start_in_background --with leaf
	outcome() { repro gc --json "${@:2}" | jq -r ".[] | select(.kind + .name | test(\"$1\")) | .outcome"; }
	equals "$(outcome environment)" "in use"
	equals "$(XDG_CACHE_HOME=$PWD/other outcome environment)" ""
	kill "$client"
	finish_in_background
	equals "$(outcome environment --dry-run) $(outcome environment)" "would be removed removed"
	equals "$(outcome "image.*$theirs") $(outcome records)" "kept without --images kept without --records"
	equals "$(outcome "image.*$theirs" --images)" removed
	run ! docker image inspect "$LAB_REGISTRY/$theirs/pulled:1"
	docker image inspect "$LAB_REGISTRY/lab/base:1" "$LAB_REGISTRY/$theirs/retagged:1" >/dev/null
	docker volume rm "repro-$theirs"
}
