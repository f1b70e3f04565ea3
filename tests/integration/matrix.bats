#!/usr/bin/env bats
# repro matrix: its axes, slots, resuming and formats. The index's "numpy" is a made-up one.
# shellcheck disable=SC2119 # the helpers take options, not the test's arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "images keep their order, globs go by version, and one cell's trouble stops no other" {
	printf '[py-3.14]\nimage = lab/python:3.14\n[py-3.7]\nimage = lab/python:3.7\n' >images.conf
	script 'import sys' 'assert sys.version_info < (3, 12)'
	answers 1 matrix bug.py -i lab/absent:1 -i 'py-*' -i "$PYTHON"
	equals "$(cells '.environment.name + ":" + .verdict')" \
		"lab/absent:1:inconclusive py-3.7:not-reproduced py-3.14:reproduced $PYTHON:not-reproduced"
	answers 125 matrix bug.py -i lab/absent:1 -i py-3.7
	answers 0 matrix bug.py -i py-3.7 -i "$PYTHON"
}

@test "--across takes releases in order, with no yanked, pre-release or unusable one unless asked" {
	serve_index
	script 'import numpy' 'print(numpy.version)'
	echo numpy==1.8 >requirements.txt
	answers 0 matrix bug.py -i "$PYTHON" --across 'numpy>=1.9,<1.11' --across 'numpy>=2' -r requirements.txt --drop
	equals "$(cells '.environment.name + ":" + (.stdout | rtrimstr("\n"))')" "numpy==1.9:1.9 numpy==1.10:1.10 numpy==2.0:2.0"
	contains "$(cat ../stderr)" "3 environments; their wheels are 4."
	contains "$(jq -r '.notes[0]' <<<"$record")" "numpy 1.9.2"
	lacks "$(repro gc --dry-run)" environment
	answers 0 matrix bug.py -i "$PYTHON" --across 'numpy>1.9,<1.10' --across 'numpy>2.0' --across leaf==1.0 --pre --yanked
	equals "$(cells .environment.name)" "numpy==1.9.1,leaf==1.0 numpy==2.1rc1,leaf==1.0"
	equals "$(repro shell -- python bug.py </dev/null)" 1.9.1
	run -125 repro matrix bug.py --across 'numpy>9'
	contains "$output" "it has 1.8 to 2.1rc1"
}

@test "several scripts and --vary make a grid, with like failures grouped" {
	mkdir one two
	echo 'import os; assert os.environ.get("SIZE") != "1,2", f"bad at {os.getpid() + len(__file__)}"' | tee one/bug.py >two/longer.py
	run -1 --separate-stderr repro matrix one/bug.py two/longer.py -i "$PYTHON" --vary 'SIZE=,1\,2' -e SIZE=1,2
	contains "$(sed -E 's/ +/ /g; s/ \([0-9.]+ s\)$//' <<<"$output")" $'one/bug.py, SIZE unset not-reproduced\n one/bug.py, SIZE=1,2 reproduced [A]'
	contains "$(tr -s ' ' <<<"$output")" "[A] x2 AssertionError: bad at"
	contains "$output" "reproduced: in 2 of 4 cells"
	answers 0 matrix one/bug.py -i "$PYTHON" --vary TOKENIZERS_PARALLELISM=0 --vary HF_TOKEN=a,b
	equals "$(cells '.vary[]')" "0 ****1 0 ****2"
	needs_no_gpu
	answers 125 matrix one/bug.py -i "$PYTHON" --vary device=cpu,gpu
	equals "$(cells '.vary.device + ":" + (.cause.id // .verdict)')" "cpu:not-reproduced gpu:gpu"
}

@test "cells overlap within --jobs, and one that outgrows its share of memory is run again alone" {
	script 'import time' 'print(time.time(), 1); time.sleep(1); print(time.time(), -1)'
	answers 0 matrix bug.py -i "$PYTHON" --vary N=1,2,3,4,5 --jobs 3
	equals "$(jq -r '.cells[].stdout' <<<"$record" | sort -n | awk '{ now += $2; if (now > most) most = now } END { print most }')" 3
	proxy --info '{"MemTotal": 1500000000}'
	script 'import os' 'b"x" * (int(os.environ["MB"]) << 20)'
	answers 0 matrix bug.py -i "$PYTHON" --vary MB=1,700 --jobs 2
	equals "$(cells '.sandbox.memory / 1048576')" "536 1072"
	answers 0 matrix bug.py -i "$PYTHON" --vary MB=1,700 --jobs 2 --expect-signal KILL
}

@test "an interrupted matrix resumes, unless a file has changed" {
	script 'import os, time' 'print("ready")' 'time.sleep(3 * (os.environ["N"] == "2"))'
	echo one >data
	interrupt() {
		"$REPRO" matrix bug.py -i "$PYTHON" --vary N=1,2,3 --jobs 1 --json >../record.json 2>"log$1" 3>&- &
		client=$!
		wait_until 60 grep -q 1/3 "log$1"
		kill "-$1" "$client"
		finish_in_background
	}
	interrupt TERM
	equals "$status $(cells '.cause.id // .verdict')" "143 not-reproduced interrupted interrupted"
	echo two >extra
	interrupt KILL
	contains "$(cat logKILL)" "extra' has changed"
	answers 0 matrix bug.py -i "$PYTHON" --vary N=1,2,3
	equals "$(cells '.resumed // false') $(jq .trials <<<"$record")" "true false false 2"
	equals "$(ls "$XDG_CACHE_HOME/repro/matrices")" ""
}

@test "cells are kept when the engine is lost, but not across a rebuilt image" {
	local container
	container=$(docker create "$LAB_REGISTRY/library/python:3.11-slim" true)
	docker commit "$container" own:1
	script 'import os, time' 'time.sleep(2 * (os.environ["N"] == "2"))'
	lose_a_sandbox() {
		"$REPRO" matrix bug.py -i own:1 --vary N=1,2 --jobs 1 --json >../record.json 2>../log 3>&- &
		client=$!
		wait_until 60 grep -q '1/2\|resuming' ../log
		until [ -n "$(sandboxes)" ]; do sleep 0.1; done
		sleep 0.5
		docker kill "$(sandboxes)"
		finish_in_background
	}
	lose_a_sandbox
	lose_a_sandbox
	equals "$(cells '.resumed // .verdict')" "true inconclusive"
	docker commit --change 'ENV FIXED=1' "$container" own:1
	answers 0 matrix bug.py -i own:1 --vary N=1,2
	equals "$(cells '.resumed // false')" "false false"
	docker rm "$container"
}

@test "a stranger's text stays text in Markdown, JUnit and HTML" {
	# shellcheck disable=SC2016 # backquotes for Python
	script 'import os' 'print("\0\033[31m\ufffe]]></pre>")' 'assert os.environ["A"] == "ok", "<script>@team `x` | 中文"'
	run -1 --separate-stderr repro matrix bug.py -i "$PYTHON" --vary 'A=ok,"<b>|' --markdown - --junit ../out.xml --html ../out.html
	# shellcheck disable=SC2016 # Markdown
	contains "$output" '`A="<b>\|` |'$'\n''|---|---|---|'
	# shellcheck disable=SC2016 # Markdown
	contains "$output" '- A: `` AssertionError: <script>@team `x` | 中文 ``'
	# shellcheck disable=SC2016 # Python
	equals "$(python3 -c 'import xml.etree.ElementTree as T
suite = T.parse("../out.xml").find("testsuite")
print(suite.get("tests"), suite.get("failures"), suite.find("*/failure").get("message"))')" '2 1 AssertionError: <script>@team `x` | 中文'
	run -1 grep -E '<script|<b>|]]></pre>' ../out.html
}

@test "on a terminal the table is live, and gives way to the grid" {
	script 'import time' 'time.sleep(0.5)'
	TERM=xterm NO_COLOR=1 command script -qefc "stty rows 24 cols 80; '$REPRO' matrix bug.py -i $PYTHON --vary N=1,2 -j1" ../screen </dev/null >/dev/null
	contains "$(cat ../screen)" "N=1  running"$'\r\n'"  $PYTHON, N=2  waiting"
	contains "$(cat ../screen)" $'\033[3A\r\033[J'"               N=1"
}

@test "a bad axis or report is refused before anything runs" {
	script pass
	local options
	for options in '--seeds 5..1' '--seeds 0..100000' '--seed 1 --seeds 0..1' '--vary device=tpu' '--vary A' '--jobs 0' '--across a --with a' \
		'--html other.py' '--html a --junit a' '--markdown - --json' '--seed none --deterministic' "--vary A=$(seq -s, 400) --vary B=$(seq -s, 400)"; do
		# shellcheck disable=SC2086 # several words
		run -2 repro matrix bug.py -i "$PYTHON" $options
	done
	run -125 repro matrix bug.py -i "$PYTHON" --junit absent/out.xml
	[ ! -e "$XDG_DATA_HOME/repro/records" ]
}

@test "a cell whose sandbox always fails does not make the others resume" {
	mkdir small large
	echo pass | tee small/bug.py >large/bug.py
	# Only just too large, so that all of it has been sent when the guest gives up.
	head -c 1030K /dev/urandom >large/data
	for _ in 1 2; do
		answers 125 matrix small/bug.py large/bug.py --image "$PYTHON" --scratch 1M --copy-limit 64M
		equals "$(cells '.cause.id // "none"') $(cells '.resumed // false')" "none sandbox false false"
	done
}
