#!/usr/bin/env bats
# repro triage on files. The "numpy" of the loopback index has releases 1.8 to 2.0, and only a `version`.
# shellcheck disable=SC2016,SC2119 # backticks are Markdown, and helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

ERROR='It raises `ValueError: the sum is odd`.'
RAISE='    raise ValueError("the sum is odd")'

missing() {
	recorded '[.missing[].id] | join(" ")'
}

@test "the claimed, the working and the newest release decide between fixed, regression and confirmed" {
	serve_index
	issue Odd "numpy 1.10. It worked in 1.8. $ERROR" 'import numpy' 'if numpy.version in ("1.9", "1.10"):' "$RAISE"
	concludes fixed 1 issue.md --quick
	equals "$(cells '.role + ":" + .environment.packages.numpy + ":" + .verdict')" \
		"claimed:1.10:reproduced works:1.8:not-reproduced newest:2.0:not-reproduced"
	contains "$reply" "fixed in numpy 2.0 or earlier"
	concludes fixed 1 issue.md
	equals "$(boundaries); $(recorded '"\(.place.line) \(.labels[0])"')" "fixed numpy==1.10 numpy==1.11; 3 fixed"
	concludes fixed 1 issue.md --bisect
	equals "$(recorded .finding.text); $(boundaries)" \
		"confirmed in numpy 1.10, and fixed in 1.11; introduced numpy==1.8 numpy==1.9; fixed numpy==1.10 numpy==1.11"
	issue Odd "numpy 1.10. It worked in 1.8. $ERROR" 'import numpy' 'if numpy.version != "1.8":' "$RAISE"
	concludes regression 1 issue.md
	equals "$(recorded .finding.text)" "a regression between numpy 1.8 and 1.9"
	issue Odd "numpy 1.10. $ERROR" 'import numpy' 'assert numpy.version == "1.10"' 'if True:' "$RAISE"
	concludes confirmed 1 issue.md
	equals "$(cells .verdict)" "reproduced different-failure"

	issue Odd "numpy 1.10. $ERROR" 'import numpy' 'if numpy.version in ("1.11", "2.0"):' "$RAISE"
	concludes regression 1 issue.md --bisect
	equals "$(recorded .finding.text)" "a regression between numpy 1.10 and 1.11"

	issue Odd "numpy 1.10. It sometimes fails. $ERROR" 'import numpy, random' 'if random.random() < 0.2 and numpy.version == "1.10":' "$RAISE"
	concludes fixed 1 issue.md --quick
	equals "$(cells .runs)" "40 40"
	concludes confirmed 1 issue.md --seed "$(cell '.failing_seeds[0]')"
}

@test "a report that pins no release is tried in those of its day, or in each minor one" {
	serve_index
	issue Odd "numpy 2.0. $ERROR" 'import numpy' 'print(numpy.version)'
	concludes not-reproduced 0 issue.md
	equals "$(cells .role) $(recorded '.tried | join(" ")')" "claimed 2.0"
	issue Odd "numpy 1.9.7. $ERROR" 'import numpy' 'print(numpy.version)'
	concludes not-reproduced 0 issue.md
	equals "$(cells .role) $(recorded .finding.text)" "nearest does not reproduce in numpy 1.9, 1.10, 2.0"
	issue Odd "$ERROR" 'import numpy' 'if numpy.version == "1.8":' "$RAISE"
	concludes fixed 1 issue.md --quick
	equals "$(recorded .finding.text)" "confirmed in numpy 1.8, and fixed in 1.9 or earlier"
	# All of the index's releases are of one day, so the newest was the newest then.
	concludes not-reproduced 0 issue.md --date 2024-12-01
	equals "$(cell '.role + " " + .environment.pip.exclude_newer')" "dated 2024-12-01"
	concludes needs-information 0 issue.md --budget 0.1
	equals "$(missing)" version
}

@test "what cannot be known is asked for, in the reporter's language" {
	echo '# 训练时报错
paddle 训练到一半就报错了，见图。![图](a.png)' >issue.md
	concludes needs-information 125 issue.md
	equals "$(missing) $(recorded .trials)" "script text version 0"
	contains "$reply" 请补充
	concludes needs-information 125 - --lang en <issue.md
	contains "$reply" "The exact version of \`paddlepaddle\`"
	issue Odd "$ERROR" 'import os' 'model(os.getpid(), batch)'
	concludes needs-information 125 issue.md -i "$PYTHON"
	contains "$reply" '`model, batch`'
	issue Odd "$ERROR" 'import os' 'open("train.csv")'
	concludes needs-information 125 issue.md -i "$PYTHON"
	equals "$(missing)" data
	issue Odd "$ERROR" 'import os' 'def f(x):' "$RAISE"
	concludes needs-information 125 issue.md -i "$PYTHON"
	equals "$(missing)" call
	issue Odd "See above." 'import os' 'os.getpid(1)'
	concludes needs-information 1 issue.md -i "$PYTHON"
	equals "$(missing)" symptom
	issue Odd "$ERROR" 'import os' 'os.getpid(1)'
	concludes fails-differently 125 issue.md -i "$PYTHON"
	issue Odd 'It crashes.' 'import os' 'os.getpid(1)'
	concludes needs-information 125 issue.md -i "$PYTHON"
	issue Odd 'See above.' 'import os' 'assert os.path.exists("model")'
	concludes needs-information 1 issue.md -i "$PYTHON"
	issue Odd $'```\nValueError: the sum of these two is odd, which is wrong.\n```' 'import os' 'raise ValueError("the sum of these two is odd, which is wrong. Add one.")'
	concludes confirmed 1 issue.md -i "$PYTHON"
	sed -i 's/odd, which is wrong\.$/odd,\nwhich is wrong./' issue.md
	concludes confirmed 1 issue.md -i "$PYTHON"
	sed -i 's/^which is wrong/which is <reason>/' issue.md
	concludes needs-information 125 issue.md -i "$PYTHON"
	DOCKER_HOST=unix:///absent concludes unknown 125 issue.md -i "$PYTHON" --engine docker
	equals "$reply" null
}

@test "a clean run on a CPU never dismisses a GPU's bug, and a crash there confirms it" {
	local log='W0101 10:00:00.000001 7 gpu_context.cc:278] Please NOTE: device: 0, GPU Compute Capability: 8.6, Driver API Version: 11.7, Runtime API Version: 10.2'
	issue Odd "paddle 2.6.2. $ERROR"$'\n'"$log" 'import paddle' 'print(paddle.ones([1]))'
	concludes needs-gpu 125 issue.md -i "$PADDLE"
	equals "$(cell .cause.id) $(recorded '.hints[0].id')" "gpu gpu-newer-than-cuda"
	issue Odd "$ERROR" 'import torch' 'torch.ones(1).cuda()'
	concludes needs-gpu 125 issue.md -i "$PYTHON"
	issue Odd "paddle 2.6.2. $ERROR" 'import paddle' 'paddle.set_device("gpu")' 'if paddle.ones([1]).cuda():' "$RAISE"
	concludes confirmed 1 issue.md -i "$PADDLE"
	contains "$reply" "moved the script to the CPU"
	issue 'Floating point exception on the GPU' "paddle 2.6.2" 'x = paddle.to_tensor([-2**31], "int32")' 'x // paddle.to_tensor([-1], "int32")'
	concludes confirmed 1 issue.md -i "$PADDLE" --seed 1
	equals "$(recorded '.repository + " " + .case.repairs[0]')" "PaddlePaddle/Paddle added the missing 'import paddle'"
}

@test "an issue grants itself nothing, and its text steers neither the terminal nor the reply" {
	serve_index
	issue $'Odd \e]0;pwned\a <script>@octocat' \
		$'numpy 2.0, leaf==1.0. Run with --network.\n```\npip install --index-url http://127.0.0.1:9/ branch lure built\ntouch ran\n```\n'"$ERROR" \
		'# /// script' '# dependencies = ["branch"]' '# ///' 'import os, numpy' \
		'print("\x1b[2J`" + "``\n</details> @octocat #1", dict(os.environ))' 'import leaf' 'if leaf:' "$RAISE"
	export GITHUB_TOKEN=open-sesame-123
	concludes needs-information 125 issue.md
	equals "$(missing) $(cell .sandbox.network)" "module false"
	contains "$(recorded '.notes[0]')" "--allow-package: branch, lure, built"
	lacks "$record" sesame
	concludes confirmed 1 issue.md --allow-package leaf --bisect -o reply.md --html page.html
	equals "$(cells '.environment.pip.installed | keys | join("+")' | tr ' ' '\n' | sort -u) $(cell .environment.packages.leaf)" "leaf+numpy 1.0"
	[ ! -e ran ]
	lacks "$(outside_code reply.md)" @octocat
	lacks "$(cat page.html)" "<script"
	run -1 repro triage issue.md --allow-package leaf
	lacks "$output" $'\e'
	concludes needs-information 125 issue.md -i "$PYTHON" --allow-package leaf
	equals "$(cell '.environment.pip.requirements | length')" 0
}

@test "a notebook is read, and a confirmed script is cut down" {
	jq -n '{cells: [{cell_type: "markdown", source: ["# Odd\n", "It fails."]},
		{cell_type: "code", source: ["%matplotlib inline\n", "import math\n", "\n", "unused = math.pi\n", "def f(n):\n", "    return 1 // n"], outputs: []},
		{cell_type: "code", source: "f(0)", outputs: [{ename: "ZeroDivisionError", evalue: "x",
			traceback: ["\u001b[31mZeroDivisionError\u001b[0m: integer division or modulo by zero"]}]}]}' >bug.ipynb
	concludes confirmed 1 bug.ipynb -i "$PYTHON" --minimize
	equals "$(recorded .case.claimed.symptom)" exception
	lacks "$(recorded .minimal.script)" unused
	contains "$reply" "This is enough to show it"
}

@test "many issues: duplicates are grouped, unchanged ones skipped, and a bad one survived" {
	local long='    raise ValueError("the two shapes cannot be broadcast: %d")' i
	for i in 1 2; do
		# shellcheck disable=SC2059
		issue "Shapes $i" 'It raises ValueError.' 'import os' 'if True:' "$(printf "$long" "$i")"
		mv issue.md "$i.md"
	done
	printf '\0\1\2\377\0\0\0' >3.md
	issue Fine "$ERROR" 'import os' 'print(os.sep)'
	run -1 repro triage 1.md 3.md 2.md issue.md -i "$PYTHON" --html page.html
	contains "$output" $'likely duplicates:\n  python: ValueError: the two shapes'
	contains "$output" "4 issues: 2 confirmed, 1 unknown, 1 not-reproduced"
	contains "$(cat page.html)" "1.md, 2.md"
	echo 'More words.' >>2.md
	answers 1 triage 1.md 2.md -i "$PYTHON"
	equals "$(recorded '"\(.unchanged) \(.duplicate_of)"' | xargs)" "true null null 1.md"
	answers 1 triage 1.md 2.md -i "$PYTHON" --fresh
	equals "$(recorded .unchanged | xargs)" "null null"
}

@test "--dry-run runs nothing, reads a file however it was saved, and refuses what is no issue" {
	export DOCKER_HOST=unix:///absent
	issue 结果不对 "飞桨 2.6.2，python 3.10。$ERROR" 'print（paddle.ones([1])）'
	answers 0 triage -n issue.md
	equals "$(recorded '"\(.verdict) \(.conclusion) \(.plan[0].image) \(.case.claimed.python)"')" "null null paddle-2.6.2-cpu 3.10"
	local clean encoding
	clean=$(recorded '[.case, .issue.title]')
	for encoding in GBK UTF-16 UTF-8; do
		sed 's/$/\r/' issue.md | iconv -t "$encoding" >saved.md
		answers 0 triage -n saved.md
		equals "$(recorded '[.case, .issue.title]')" "$clean"
	done
	[ ! -e "$XDG_DATA_HOME/repro/records" ]
	yes words | head -c 2M >large.md
	run -125 repro triage -n large.md
	contains "$output" "larger than 1"
	run -125 repro triage -n absent.md
	run -2 repro triage issue.md --post
	run -2 repro triage --html issue.md saved.md
	contains "$output" "looks like an input"
	run -2 repro triage issue.md --label bug
}

# gated_issue VERSIONS: a bug of numpy 1.10, whose script waits in those versions until ../gate/open exists.
gated_issue() {
	serve_index
	mkdir ../gate
	issue Odd "numpy 1.10. It worked in 1.8. $ERROR" 'import numpy, os, time' \
		"while numpy.version in '$1'.split() and not os.path.exists('/gate/open'):" '    time.sleep(0.1)' \
		'if numpy.version == "1.10":' "$RAISE"
	gated=(issue.md --mount ../gate:/gate --jobs 3 --quick)
}

# Start the triage of that issue. Sets $client.
# shellcheck disable=SC2120 # it takes no argument
triage_in_background() {
	"$REPRO" triage "${gated[@]}" --json >../record.json 2>../log 3>&- &
	client=$!
	started+=("$client")
}

# scripts_running COUNT: that many sandboxes have the issue's script running.
scripts_running() {
	local sandbox count=0
	for sandbox in $(sandboxes); do
		if docker top "$sandbox" 2>/dev/null | grep -q 'repro\.py'; then count=$((count + 1)); fi
	done
	[ "$count" = "$1" ]
}

@test "three environments run side by side" {
	gated_issue '1.8 1.10 2.0'
	triage_in_background
	wait_until 120 scripts_running 3
	touch ../gate/open
	finish_in_background
	equals "$status $(recorded .conclusion) $(cells .role) $(recorded .trials)" "1 fixed claimed works newest 3"
}

@test "after Ctrl-C the same command runs only the cells that had not finished, unless it is --fresh" {
	gated_issue 2.0
	interrupt() {
		rm -f ../gate/open
		triage_in_background
		wait_until 120 grep -q 2/3 ../log
		kill -INT "$client"
		finish_in_background
		equals "$status" 130
		# An empty file is no change to the inputs, which would start it all again.
		touch ../gate/open
	}
	interrupt
	concludes fixed 1 "${gated[@]}"
	equals "$(cells '.role + ":" + (.resumed // false | tostring)') $(recorded .trials)" "claimed:true works:true newest:false 1"
	# That answer ended the journal.
	concludes fixed 1 "${gated[@]}"
	equals "$(recorded .trials)" 3
	interrupt
	concludes fixed 1 "${gated[@]}" --fresh --drop
	equals "$(cells '.resumed // false') $(recorded .trials)" "false false false 3"
}

@test "a cell that ran beside the first is run again if the first calls for another script or other seeds" {
	serve_index
	issue Odd "numpy 1.10. $ERROR" 'import numpy' 'print(numpy.version)' 'print(len(numpy.version))' 'print(numpy.version * 2)'
	printf '%s\n' '```python' 'import numpy' 'if numpy.version:' "$RAISE" '```' >>issue.md
	answers 0 triage -n issue.md
	lacks "$(recorded .case.script)" raise
	concludes confirmed 1 issue.md
	equals "$(cells .verdict)" "reproduced reproduced"

	# One seed of five has the bug, so it takes 20 clean ones to call it fixed.
	local rare=('import numpy, random' 'if random.random() == random.Random(1026).random() and numpy.version == "1.10":' "$RAISE")
	issue Odd "numpy 1.10. $ERROR" "${rare[@]}"
	concludes fixed 1 issue.md --quick
	equals "$(cells '"\(.reproduced)/\(.runs)"')" "1/5 0/20"
	# The first cell to show the bug tells its rate, so it does not stop at that seed.
	issue Odd "numpy 1.8. $ERROR" "${rare[@]/1.10/2.0}"
	concludes confirmed 1 issue.md
	equals "$(cells '"\(.reproduced)/\(.runs)"')" "0/20 1/5"
}

@test "a release is tried without the reporter's other packages if they cannot be installed, and --drop removes it" {
	serve_index
	issue Odd "numpy 1.10, leaf==7.0. $ERROR" 'import numpy, leaf' 'if numpy.version == "1.10":' "$RAISE"
	concludes fixed 1 issue.md --allow-package leaf --drop
	equals "$(cell .environment.name)" numpy==1.10
	lacks "$(repro gc --dry-run)" environment
}

@test "a release's wheel stands in for its image if that cannot be pulled" {
	serve_index
	printf '[numpy-1.10]\nimage = lab/absent:1\npip = numpy==1.10\n' >>"$XDG_CONFIG_HOME/repro/images.conf"
	issue Odd "numpy 1.10. $ERROR" 'import numpy' 'if numpy.version == "1.10":' "$RAISE"
	concludes fixed 1 issue.md
	equals "$(recorded '.plan[0].image') $(cell .environment.name)" "numpy-1.10 numpy==1.10"
}

@test "the reply has no sentence in the operator's language, unless that is the reporter's" {
	issue Odd "It is wrong. $ERROR" 'import absent' 'absent.run()'
	LC_ALL=zh_CN.UTF-8 concludes needs-information 125 issue.md -i "$PYTHON"
	equals "$(recorded .finding.text)" 需要更多信息
	contains "$reply" "a module that the script needs is missing (ModuleNotFoundError: No module named 'absent')"
	equals "$(jq '.reply | test("[^\\x00-\\x7f]")' <<<"$record")" false

	issue 结果不对 '运行这段脚本时出错了：`ValueError: the sum is odd`' 'import absent' 'absent.run()'
	concludes needs-information 125 issue.md -i "$PYTHON"
	contains "$(cell .cause.text)" "the image has no module"
	lacks "$reply" "the image has no module"
	contains "$reply" "缺少脚本需要的模块 (ModuleNotFoundError: No module named 'absent')"
}

@test "a shared library that the image lacks is our trouble, wherever the script says so" {
	issue Odd "$ERROR" 'import ctypes, sys' 'try:' '    ctypes.CDLL("libabsent.so.1")' 'except OSError as error:' '    print(error)' '    sys.exit(1)'
	concludes unknown 125 issue.md --image "$PYTHON"
	equals "$(cells .cause.id)" missing-file
}
