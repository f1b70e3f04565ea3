#!/usr/bin/env bats
# repro report, and the hints that every command shows.
# shellcheck disable=SC2016,SC2119 # $ and backticks are literal, and helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# block TAG N: the Nth block of issue.md with that tag.
block() {
	awk -v tag="$1" -v wanted="$2" '/^```/ { inside = $0 == "```" tag && ++seen == wanted; next } inside' issue.md
}

@test "both commands of a report show the bug to someone who has only its text" {
	script 'import numpy as np' 'import sys' '' 'raise OverflowError(f"{np.random.randint(10**9)} {sys.argv[1]}")'
	gives reproduced bug.py --image lab/numpy:2.0.0 --seed 7 --expect OverflowError -- 'it'\''s $HOME'
	local failure
	failure=$(cell .failure.summary)
	mkdir ../third
	repro report -o ../third/issue.md
	cd ../third
	block python 1 >bug.py
	run -1 env PATH="${REPRO%/*}:$PATH" sh -c "$(block sh 1)"
	contains "$output" "reproduced: the expected"
	contains "$output" "$failure"
	run -1 sh -c "$(block sh 2 | sed "s|lab/numpy|$LAB_REGISTRY/&|")"
	contains "$output" "$failure"
}

@test "the title of an inconclusive run does not say that the script passed" {
	script pass
	gives inconclusive bug.py --image lab/absent:1
	contains "$(repro report | head -1)" "could not be checked"
}

@test "a crash of Paddle's goes to Paddle, in its template and the locale's language" {
	script 'import paddle' 'paddle.to_tensor([-2**31], "int32") // paddle.to_tensor([-1], "int32")'
	gives reproduced bug.py --image "$PADDLE"
	LC_ALL='' LC_MESSAGES='' LANG=zh_CN.UTF-8 run -0 repro report
	contains "$output" "https://github.com/PaddlePaddle/Paddle/issues/new"
	equals "$(grep '^### ' <<<"$output" | xargs)" "### bug描述 Describe the Bug ### 其他补充信息 Additional Supplementary Information"
	contains "$output" "进程崩溃"
	contains "$output" "paddle.seed(1024)"
	LANG=zh_CN.UTF-8 run -0 repro report --lang en
	contains "$output" "The process crashes"
}

@test "a bisection of the same script is added, and records are listed" {
	serve_index
	script 'import numpy' 'assert numpy.version != "2.0"'
	answers 0 bisect bug.py --image "$PYTHON" --across 'numpy>=1.10'
	verdict reproduced --with numpy==2.0
	run -0 repro report
	contains "$output" '- Introduced in `numpy==2.0`; the one before is `numpy==1.11`'
	contains "$output" "pip install -q --no-deps numpy==2.0 "
	run -0 repro report --list
	equals "$(awk '{ print $2, $3 }' <<<"$output" | xargs)" "bisect reproduced run reproduced"
	run -0 repro report "${lines[0]%% *}"
	contains "$output" 'Introduced in'
	run -125 repro report 1999
}

@test "a report has nothing private, fits GitHub, and lets no output out of its fence" {
	cat >bug.py <<-'END'
		import sys
		print("```\n@someone #12 <img src=x>\n````\n\x1b[2J")
		print("/ho" "me/zhangsan/data", "C:\\Us" "ers\\Li Si\\x", "https://me:" "hunter2@example.com/x", "ghp_" + "a1" * 18)
		for i in range(9000): print("很长的输出" * 4, i, file=sys.stderr)
		raise ValueError("`` @someone [a](http://example.com) </details>")
	END
	sed -i 's/zhangsan/zhang" "san/; s/Li Si/Li " "Si/; s/hunter2/hunt" "er2/' bug.py
	verdict reproduced --quiet
	repro report -o issue.md
	[ "$(wc -c <issue.md)" -le 65536 ]
	run -1 grep -E $'zhangsan|Li Si|hunter2|ghp_a1|\033' issue.md
	contains "$(tail -n 1 issue.md)" "removed from this text: home paths, tokens, URL credentials"
	contains "$(tail -n 1 issue.md)" "script's own code"
	run -0 outside_code issue.md
	lacks "$output" "@someone"
	lacks "$output" "example.com"
	lacks "$output" "<img"
}

@test "a project's rule gives a hint, which changes no verdict" {
	cat >hints.conf <<-'END'
		[our-cache]
		output = stale cache (\w+)
		text = remove the cache {1}
		source = https://example.com/faq
	END
	script 'print("stale cache alpha")'
	verdict not-reproduced
	equals "$(jq -r '.hints[] | "\(.id): \(.text)"' <<<"$record")" "our-cache: remove the cache alpha"
	run -0 repro matrix bug.py --image "$PYTHON"
	contains "$output" "remove the cache alpha"
	echo 'output = (' >>hints.conf
	verdict not-reproduced
	contains "$(cat "$BATS_TEST_TMPDIR/stderr")" "hints.conf:5"
}

@test "a report has the output that follows a NUL" {
	script 'print("before\0")' 'print("af" + "ter")' '1 / 0'
	verdict reproduced
	contains "$(repro report 2>/dev/null)" $'before\nafter'
}
