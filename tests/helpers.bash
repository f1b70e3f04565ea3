# shellcheck shell=bash
# Loaded by every .bats file. scripts/test provides $REPRO, the engine and the registry.
# shellcheck disable=SC2034,SC2154 # variables shared with bats and the tests

bats_require_minimum_version 1.5.0
# shellcheck source=scripts/lib/lab.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/lab.sh"

PYTHON=python-3.11
PADDLE=paddle-2.6.2-cpu
SYSTEM_PYTHON=python-$(readlink /usr/bin/python3 | cut -c7-)

# Each test is a new user, in an empty folder, whose Docker Hub mirror is the lab's registry.
fresh_user() {
	export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR/config XDG_DATA_HOME=$BATS_TEST_TMPDIR/data
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	export GITHUB_API_URL=http://127.0.0.1:1 # so that no link in an issue leads to GitHub
	mkdir -p "$XDG_CONFIG_HOME/repro" "$BATS_TEST_TMPDIR/work/.git"
	printf '[mirrors]\ndocker.io = %s\n' "${LAB_REGISTRY:-127.0.0.1:1}" >"$XDG_CONFIG_HOME/repro/images.conf"
	cd "$BATS_TEST_TMPDIR/work" || return
	started=()
}

needs_engine() {
	[ "$LAB_ENGINE" != none ] || skip "no Docker engine could be started or reached"
}

needs_bwrap() {
	bwrap --unshare-all --ro-bind / / --proc /proc true 2>/dev/null || skip "this machine does not let bubblewrap run"
}

needs_no_gpu() {
	if [ -e /dev/nvidiactl ] || [ -e /dev/dxg ]; then skip "this test is for a machine with no GPU"; fi
}

setup() {
	fresh_user
	needs_engine
}

# scripts/test checks them against the schema. A test that spoils a record on purpose removes it.
collect_records() {
	local file
	[ -n "${LAB_DIR:-}" ] || return 0
	mkdir -p "$LAB_DIR/records"
	for file in "$XDG_DATA_HOME"/repro/records/*.json; do
		[ ! -r "$file" ] || cp "$file" "$LAB_DIR/records/${BATS_TEST_FILENAME##*/}-$BATS_TEST_NUMBER-${file##*/}"
	done
}

teardown() {
	collect_records
	[ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
	DOCKER_HOST=${real_engine:-$DOCKER_HOST}
	[ ! -d "$XDG_CACHE_HOME/repro/layers" ] || repro gc >/dev/null 2>&1 || true
}

repro() {
	"$REPRO" "$@"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

lacks() {
	[[ $1 != *"$2"* ]] || fail "did not expect to find: $2" "in: $1"
}

equals() {
	[ "$1" = "$2" ] || fail "expected: $2" "got: $1"
}

# script LINE...: write bug.py
script() {
	printf '%s\n' "$@" >bug.py
}

# gives VERDICT ARGUMENTS...: `repro run` gives that verdict and its exit status. Sets $record.
gives() {
	local verdict=$1 wanted=125 status=0
	shift
	[ "$verdict" != reproduced ] || wanted=1
	[ "$verdict" != not-reproduced ] || wanted=0
	record=$(repro run --json "$@" 2>"$BATS_TEST_TMPDIR/stderr") || status=$?
	if [ "$status" != "$wanted" ] || [ "$(jq -r .verdict <<<"$record")" != "$verdict" ]; then
		fail "expected $verdict, got status $status" "$(tail -n 40 "$BATS_TEST_TMPDIR/stderr")" \
			"$(jq '.cells[0] | {verdict, cause, failure: .failure.summary, notes}' <<<"$record")"
	fi
}

# verdict VERDICT OPTIONS...: the same, for bug.py in plain Python.
verdict() {
	gives "$1" bug.py --image "$PYTHON" "${@:2}"
}

# cell FILTER: a part of the last record's cell.
cell() {
	jq -r ".cells[0] | $1" <<<"$record"
}

# because CAUSE [WORDS]
because() {
	equals "$(cell .cause.id)" "$1"
	contains "$(cell .cause.text)" "${2:-}"
}

# proxy OPTIONS...: put tests/lab/engine_proxy.py in front of the engine. It logs to $REQUESTS.
proxy() {
	local socket=$BATS_TEST_TMPDIR/proxy${#started[@]}.sock
	: "${real_engine:=$DOCKER_HOST}"
	REQUESTS=$socket.log
	"$LAB_CACHE/tools/bin/python" "$LAB_SOURCE/tests/lab/engine_proxy.py" \
		"$socket" "${real_engine#unix://}" "$REQUESTS" "$@" 3>&- &
	started+=($!)
	wait_until 10 test -S "$socket"
	DOCKER_HOST=unix://$socket
}

# serve_index OPTIONS...: make tests/lab/index_server.py pip's only index. Sets $INDEX and $INDEX_REQUESTS.
serve_index() {
	local folder=$BATS_TEST_TMPDIR/index${#started[@]}
	mkdir "$folder"
	"$LAB_CACHE/tools/bin/python" "$LAB_SOURCE/tests/lab/index_server.py" "$folder" --uv "$LAB_CACHE"/uv/*.whl "$@" 3>&- &
	started+=($!)
	wait_until 10 test -s "$folder/port"
	INDEX=127.0.0.1:$(cat "$folder/port") INDEX_REQUESTS=$folder/requests
	export PIP_INDEX_URL=http://$INDEX/simple PIP_CONFIG_FILE=/dev/null
	unset PIP_EXTRA_INDEX_URL PIP_FIND_LINKS {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
}

sandboxes() {
	docker ps --quiet --filter label=dev.repro.sandbox "$@"
}

no_sandboxes() {
	[ -z "$(sandboxes "$@")" ]
}

# Start bug.py in the background, and wait until it prints "ready". Sets $client.
start_in_background() {
	"$REPRO" run bug.py --image "$PYTHON" --json "$@" >../record.json 2>../output 3>&- &
	client=$!
	started+=("$client")
	wait_until 90 grep -q ready ../output
}

# Wait for it. Sets $status and $record.
finish_in_background() {
	status=0
	wait "$client" || status=$?
	record=$(cat ../record.json)
}

# publish REPOSITORY:TAG MARK: push the base image plus a file /mark, and forget it locally.
publish() {
	local base=$LAB_REGISTRY/lab/base:1 name=$LAB_REGISTRY/$1 container
	docker pull --quiet "$base" >/dev/null
	container=$(docker run --detach --network none "$base" sh -c "echo $2 >/mark")
	docker wait "$container" >/dev/null
	docker commit "$container" "$name" >/dev/null
	docker rm "$container" >/dev/null
	docker push --quiet "$name" >/dev/null
	docker rmi "$name" >/dev/null
}

# derive NAME BASE COMMANDS [INSTRUCTION...]: a local image of the lab's BASE, after root has run those.
derive() {
	local container instruction changes=()
	for instruction in "${@:4}"; do changes+=(--change "$instruction"); done
	docker pull --quiet "$LAB_REGISTRY/$2" >/dev/null
	# Podman 5 takes the docker command's "no limit" for a limit of one process.
	container=$(docker run --detach --network none --pids-limit 999 "$LAB_REGISTRY/$2" sh -ec "$3")
	equals "$(docker wait "$container")" 0
	docker commit "${changes[@]}" "$container" "$1" >/dev/null
	docker rm "$container" >/dev/null
}

# stand_in_driver CAPABILITY: ../libcuda.so.1, and an nvidia-smi on PATH, for one GPU of that capability.
stand_in_driver() {
	cc -shared -fPIC "-DCAPABILITY=${1/./}" -o ../libcuda.so.1 "$LAB_SOURCE/tests/lab/libcuda.c"
	mkdir -p ../bin
	printf '#!/bin/sh\necho "0, GPU-0, Stand-in, %s, 550.54.14"\n' "$1" >../bin/nvidia-smi
	chmod +x ../bin/nvidia-smi
	PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

# varying_lines OPTIONS...: the names of the lines of tests/lab/entropy.py that differ over five runs. Sets $varying.
varying_lines() {
	local all=
	cp "$LAB_SOURCE/tests/lab/entropy.py" probe.py
	for _ in 1 2 3 4 5; do
		gives not-reproduced probe.py "$@"
		all+=$(cell .stdout)$'\n'
	done
	varying=$(sort -u <<<"$all" | cut -d' ' -f1 | uniq -d | grep -vx thread-order | xargs)
}

# answers STATUS COMMAND ARGUMENTS...: that command exits with that status. Sets $record.
answers() {
	local status=0
	record=$(repro "$2" --json "${@:3}" 2>"$BATS_TEST_TMPDIR/stderr") || status=$?
	[ "$status" = "$1" ] || fail "expected status $1, got $status" "$(tail -n 40 "$BATS_TEST_TMPDIR/stderr")" \
		"$(jq -c '.finding, (.cells[] | [.environment.name, .verdict, .cause.text, .failure.summary])' <<<"$record")"
}

# cells FILTER: that part of each cell of the last record, on one line.
cells() {
	jq -r "[.cells[] | $1] | join(\" \")" <<<"$record"
}

boundaries() {
	jq -r '[.boundaries[] | "\(.change) \(.before) \(.after)"] | join("; ")' <<<"$record"
}

# minimized FILTER: a part of the last record's result.
minimized() {
	jq -r ".minimized | $1" <<<"$record"
}

# reduces NAME OPTIONS...: tests/minimize/scripts/NAME comes down to 75 tokens in 1,500 trials, and is left as it was.
reduces() {
	local folder=$LAB_SOURCE/tests/minimize/scripts/$1
	cp -r "$folder" .
	[ ! -e "$1/generate.py" ] || python3 "$1/generate.py" >"$1/train.py"
	answers 0 minimize "$1/train.py" "${@:2}"
	[ -e "$1/generate.py" ] || diff -r "$folder" "$1"
	local tokens
	tokens=$(python3 -m tokenize minimal.py | grep -cE '^[0-9,-]+: +(NAME|OP|NUMBER|STRING) ')
	echo "# $1: $tokens tokens, $(jq .trials <<<"$record") trials, $(minimized .duration_ms) ms" >&3
	equals "$(minimized .script)" "$(cat minimal.py)"
	equals "$(minimized '[.plain, .stopped, .files] | tojson') $(jq -c .notes <<<"$record")" '[true,null,[]] []'
	[ "$tokens" -le 75 ] && [ "$(jq .trials <<<"$record")" -le 1500 ]
}

# outside_code FILE: that Markdown as GitHub's parser renders it, without its code.
outside_code() {
	cmark-gfm --unsafe -e table -e autolink "$1" | tr '\n' ' ' | perl -pe 's|<code.*?</code>||g'
}

# issue TITLE PROSE LINE...: write issue.md, with those lines as its script.
issue() {
	printf '%s\n' "# $1" '' '```python' "${@:3}" '```' '' "$2" >issue.md
}

# concludes CONCLUSION STATUS ARGUMENTS...: `repro triage` ends so. Sets $record and $reply.
concludes() {
	answers "$2" triage "${@:3}"
	[ "$(jq -r .conclusion <<<"$record")" = "$1" ] || fail "expected $1" \
		"$(jq -c '.finding, .missing, (.cells[] | [.environment.name, .verdict, .cause.text, .failure.summary])' <<<"$record")"
	reply=$(jq -r .reply <<<"$record")
}

# recorded FILTER: a part of the last record.
recorded() {
	jq -r "$1" <<<"$record"
}

# serve_github ISSUES: a jq expression. Sets $STATE and $ASKED.
serve_github() {
	local folder=$BATS_TEST_TMPDIR/github${#started[@]}
	mkdir "$folder"
	STATE=$folder/state.json ASKED=$folder/requests
	jq -n "{token: \"sesame\", issues: ($1)}" >"$STATE"
	"$LAB_CACHE/tools/bin/python" "$LAB_SOURCE/tests/lab/github_server.py" "$folder" 3>&- &
	started+=($!)
	wait_until 10 test -s "$folder/port"
	export GITHUB_API_URL GITHUB_TOKEN=sesame
	GITHUB_API_URL=http://127.0.0.1:$(cat "$folder/port")
	unset GH_TOKEN
}

# judges_rightly NAMES OPTIONS...: the cases of tests/verdicts whose names match get their verdicts.
judges_rightly() {
	python3 "$LAB_SOURCE/tests/lab/check_verdicts.py" "$REPRO" "$1" "$LAB_SOURCE"/tests/verdicts/*.txt -- "${@:2}"
}
