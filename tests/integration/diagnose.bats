#!/usr/bin/env bats
# repro diagnose, with the made-up projects of the lab's index. tests/diagnose has real wheels.
# shellcheck disable=SC2016,SC2030,SC2031,SC2119 # $ is literal; bats shares variables with its helpers, whose arguments are optional

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# host PIN...: a virtual environment that has those, and no pip.
host() {
	serve_index
	/usr/bin/python3 -m venv --without-pip ../host
	[ $# = 0 ] || "$LAB_CACHE/tools/bin/pip" --python ../host/bin/python install --quiet --no-deps "$@"
}

# finds STATUS ID OPTIONS...
finds() {
	answers "$1" diagnose bug.py --python ../host --image "$PYTHON" "${@:3}"
	equals "$(jq -r .finding.id <<<"$record")" "$2" || fail "$(jq -c '.finding, .notes, .steps' <<<"$record")"
}

@test "the culprit is the one package that matters, with the command that mends it" {
	host leaf==1.0 branch==1.0 numpy==1.8
	script 'import branch, leaf, numpy' 'assert leaf.version == "2.0", "too old"'
	finds 0 culprit --with leaf --with branch --with numpy
	equals "$(jq -c .culprits <<<"$record")" '[{"package":"leaf","host":"1.0","clean":"2.0"}]'
	equals "$(jq -r .finding.text <<<"$record")" "leaf 1.0 causes this; 2.0 works"
	contains "$(jq -r '.fix[0]' <<<"$record")" "-m pip install 'leaf==2.0'"
	contains "$(cat "$BATS_TEST_TMPDIR/stderr")" "not sandboxed"
	run -0 repro report
	contains "$output" 'It comes with `leaf 1.0`, and not with `2.0`'
}

@test "a variable can be the culprit, and a secret one is not recorded" {
	host
	script 'import os' 'assert os.environ.get("FLAGS_fast") != "1", "fast path"'
	FLAGS_fast=1 FLAGS_other=2 OMP_NUM_THREADS=3 PADDLE_TOKEN=hunter2hunter2 finds 0 culprit
	equals "$(jq -r '.culprits[].variable, .fix[]' <<<"$record" | xargs)" "FLAGS_fast unset FLAGS_fast"
	lacks "$record" hunter2
}

@test "a file that hides a module is found" {
	host
	echo 'x = 1' >fractions.py
	script 'import fractions' 'fractions.Fraction(1, 2)'
	finds 0 culprit
	equals "$(jq -r '.culprits[].file' <<<"$record")" fractions.py
}

@test "a failure that persists clears the environment, and the newest release is tried" {
	host numpy==1.10
	script 'import numpy' 'assert numpy.version == "2.0", "old bug"'
	finds 0 cleared --with numpy==1.10
	equals "$(cells '.role, .verdict')" "clean reproduced one-thread reproduced newest not-reproduced"
	equals "$(jq -c .culprits <<<"$record")" '[]'
}

@test "what nothing explains is called that, with the differences that remain" {
	host leaf==1.0
	script 'import os' 'assert os.getcwd() == "/workspace", "only here"'
	finds 0 unexplained
	equals "$(jq -c .culprits <<<"$record")" '[]'
	contains "$(jq -r '.differences[].name' <<<"$record")" system
}

@test "an interpreter in a Chinese folder is found whatever PYTHONIOENCODING says" {
	host
	mv ../host ../环境
	script '1 / 0'
	PYTHONIOENCODING=gbk answers 0 diagnose bug.py --python ../环境 --image "$PYTHON"
	equals "$(recorded .finding.id)" cleared
}

@test "a file that is missing on both sides clears nothing" {
	host
	script 'open("data.csv")'
	finds 0 prerequisite
}

@test "the facts are collected though importing the framework crashes" {
	host paddlepaddle==9.0
	local packages=(../host/lib/python*/site-packages)
	echo 'import os; os.abort()' >"${packages[0]}/paddle.py"
	script 'import paddle'
	record=$(repro diagnose bug.py --python ../host --image "$PYTHON" --json 2>/dev/null) || true
	equals "$(jq -r '.host | "\(.packages.paddlepaddle) \(.failure.signal)"' <<<"$record")" "9.0 SIGABRT"
	equals "$(jq -r .finding.id <<<"$record")" unknown
	# The lab's wheel has no such module, and no search may build on a clean run that says nothing.
	equals "$(recorded .finding.text)" "the clean run says nothing: the image has no module 'paddle'"
	equals "$(jq -c .steps <<<"$record")" '[]'
}

@test "a script that passes, and an interpreter that is none, get no diagnosis" {
	host
	script 'print(1)'
	finds 125 host-passes
	run -125 repro diagnose bug.py --python /bin/false
	contains "$output" "--python"
}

@test "two causes that each suffice are named apart" {
	host leaf==1.0 numpy==1.8
	script 'import leaf, numpy' 'assert (leaf.version, numpy.version) == ("2.0", "2.0")'
	finds 0 culprit --with leaf --with numpy
	contains "$(jq -r .finding.text <<<"$record")" "leaf 1.0 or numpy 1.8 causes this"
}

@test "what the first run made is not in the clean one" {
	host
	script 'import os' 'os.mkdir("out")' '1 / 0'
	finds 0 cleared
}

@test "an exception in the clean environment is not the host's plain exit" {
	host
	script 'import os, sys' 'assert os.getcwd() != "/workspace"' 'sys.exit(1)'
	finds 125 unknown
}

@test "an interrupted search blames nothing, and resumes" {
	host
	script 'import os, time' 'a, b = os.getenv("FLAGS_a"), os.getenv("FLAGS_b")' 'time.sleep(3 * bool(a and not b))' 'assert not b'
	export FLAGS_a=1 FLAGS_b=1
	"$REPRO" diagnose bug.py --python ../host --image "$PYTHON" --json >../record.json 2>../log 3>&- &
	client=$!
	wait_until 120 grep -q 'FLAGS_a, FLAGS_b: reproduced' ../log
	kill -TERM "$client"
	finish_in_background
	equals "$status $(recorded .finding.text) $(jq -c .culprits <<<"$record")" "143 it was interrupted []"
	finds 0 culprit
	equals "$(recorded '.culprits[].variable') $(cells '.role, .resumed // false')" "FLAGS_b clean true culprit false"
}

@test "the variations and the newest release run side by side, and --drop removes their packages" {
	host numpy==1.10
	script 'import numpy' 'assert numpy.version == "2.0", "old bug"'
	finds 0 cleared --with numpy==1.10 --jobs 2 --drop
	contains "$(cat "$BATS_TEST_TMPDIR/stderr")" "/2] newest: not-reproduced"
	finds 0 cleared --with numpy==1.10
	contains "$(cat "$BATS_TEST_TMPDIR/stderr")" "downloading numpy 1.10"
}
