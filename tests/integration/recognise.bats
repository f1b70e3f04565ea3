#!/usr/bin/env bats
# How triage finds the reported bug in a run. The "numpy" of the loopback index has only a `version`,
# so each script computes a wrong result in 1.10 and the right one elsewhere.
# shellcheck disable=SC2016,SC2119 # backticks are Markdown, and helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

MEAN=('import numpy' 'def mean(values):' '    return sum(values) / (3 if numpy.version == "1.10" else 4)')

# rests_on EVIDENCE CONCLUSION: the issue is concluded so; and release 2.0 alone does not confirm it.
rests_on() {
	concludes "$2" 1 issue.md --quick
	equals "$(recorded .evidence.id)" "$1"
	run repro triage issue.md --with numpy==2.0 --json
	contains "$output" '"conclusion":"n'
}

@test "a wrong value is found in a sentence, a comment or an output, however it is spelt" {
	serve_index
	issue '均值不对' 'numpy 1.10 算出来是 8.3333，应该是 6.25' "${MEAN[@]}" 'result = mean([3, 5, 8, 9])'
	rests_on value-in-issue fixed
	contains "$(recorded .case.script)" "print(repr(result))"
	issue 'mean is wrong' 'numpy 1.10' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))  # np.float32(8.333333)'
	rests_on pasted-output fixed
}

@test "a value that any run prints, or the right one, confirms nothing" {
	serve_index
	issue 'mean is wrong' $'numpy 2.0 prints\n```\n[3, 5, 8, 9]\n8.333333\n```\nI expected 6.25.' \
		"${MEAN[@]}" 'data = [3, 5, 8, 9]' 'print(data)' 'print(mean(data))'
	concludes not-reproduced 0 issue.md
	issue 'mean is wrong' 'numpy 2.0 gives a wrong result.' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))'
	concludes needs-information 125 issue.md
	equals "$(recorded '.missing[].id') $(cell .cause.id)" "assertion ambiguous"
	issue 'mean raises an error' $'numpy 2.0\n```\nmean: 6.25\nTraceback (most recent call last):\n```' \
		"${MEAN[@]}" 'print("mean:", mean([3, 5, 8, 9]))'
	concludes needs-information 0 issue.md
	issue 'mean leaks memory' 'numpy 2.0' "${MEAN[@]}" 'assert mean([1, 1, 1, 1]) == 1'
	concludes needs-information 0 issue.md
}

@test "neither does a second script that is shown for contrast, or a function that is gone" {
	serve_index
	issue '用mean算的结果不对' 'numpy 2.0' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))  # 8.333333'
	printf '%s\n' 'This one:' '```python' 'import numpy' 'print(max([3.125, 5.375]))  # 5.375' '```' >>issue.md
	concludes needs-information 125 issue.md
	issue 'numpy.average fails' 'numpy 1.9.7' 'import numpy' 'numpy.average([1, 2])'
	concludes needs-information 1 issue.md
}

@test "with no value in the text, the script's own check or another release tells" {
	serve_index
	issue 'mean is wrong' 'numpy 1.10' "${MEAN[@]}" 'assert mean([1, 1, 1, 1]) == 1'
	rests_on own-check fixed
	issue 'mean is wrong' 'numpy 1.10' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))'
	rests_on other-release fixed
	concludes fixed 1 issue.md
	equals "$(recorded '"\(.finding.after) \(.labels[1])"')" "1.11 wrong-result"
}

@test "the number of an enumeration's member is no result" {
	serve_index
	issue 'the index is wrong' 'numpy 1.10' 'import numpy' \
		'print("<VarType.INT64: 3>" if numpy.version == "1.10" else "<DataType.INT64: 9>")'
	concludes needs-information 125 issue.md --quick
}

@test "an error that is due and missing is fixed by the release that raises it" {
	serve_index
	issue 'pad should raise an error for a negative width' 'numpy 1.10' 'import numpy' 'def pad(width):' \
		'    if numpy.version != "1.10":' '        raise ValueError("negative width")' 'pad(-1)'
	rests_on no-error fixed
}

@test "an error is found though it is caught, follows another, or comes from a fragment" {
	local error='It says "the two sums have different parities".'
	local raise='    raise ValueError("the two sums have different parities")'
	issue 'It fails' "$error" 'import os' 'try:' "$raise" 'except ValueError as error:' '    print(error)'
	concludes confirmed 1 issue.md -i "$PYTHON"
	equals "$(recorded .evidence.id)" error-in-issue
	issue 'It fails' "$error" 'import os, sys' 'import absent' 'os.getpid(1)' 'if os:' "$raise"
	concludes confirmed 1 issue.md -i "$PYTHON"
	contains "$(recorded .case.script)" $'# import absent\n# os.getpid(1)'
	issue Odd 'It raises `TypeError: posix.getpid() takes no arguments (1 given)`.' 'import os' 'os.getpid(model)'
	concludes confirmed 1 issue.md -i "$PYTHON"
	# The None that stands for the name must not make the error.
	issue Odd "It raises \`AttributeError: 'NoneType' object has no attribute 'shape'\`." 'import os' 'print(os, batch.shape)'
	concludes needs-information 125 issue.md -i "$PYTHON"
}

@test "an absent import is dropped only if the issue does not speak of it" {
	issue Odd 'It raises `ValueError: the sum is odd`.' 'import os' 'import absent' 'print(os.sep)'
	concludes not-reproduced 0 issue.md -i "$PYTHON"
	sed 's/os.sep/absent.sep/' issue.md >used.md
	concludes needs-information 125 used.md -i "$PYTHON"
	echo 'It happens only with absent imported.' >>issue.md
	concludes needs-information 125 issue.md -i "$PYTHON"
}

@test "the output that the reporter pasted is never dismissed, and its twin on another line is no bug" {
	serve_index
	issue 'freeze() does nothing' $'### Error logs\nnumpy 1.10 gives\n```\nTrue\nTrue\n```' 'import numpy' \
		'def freeze(model):' '    model[0] = numpy.version == "1.10"' 'model = [True]' 'print(model[0])' 'freeze(model)' 'print(model[0])'
	rests_on pasted-output fixed
}

@test "an output of words alone is recognised as a whole" {
	serve_index
	issue 'place is wrong' $'numpy 1.10\n```\nin no place\n```' 'import numpy' \
		'def place():' '    return "in no place" if numpy.version == "1.10" else "on the host"' 'print(place())'
	rests_on pasted-output confirmed
}

@test "a session is read though its prompts are short or bold, and its calls only make values" {
	serve_index
	local make='import numpy; arange = lambda: [] if numpy.version == "1.10" else [7, 8]'
	printf '%s\n' '# arange gives nothing' 'numpy 1.10' '' ">> $make" '>> a = arange()' '>>a' '[]' >issue.md
	rests_on pasted-output fixed
	printf '%s\n' '# a copy changes the original' 'numpy 1.10' '' '>>> import numpy' '>>> a = [3, 4]' \
		'>>> add_ = lambda x: x.append(1065353216 if numpy.version == "1.10" else 5)' '>>> b = add_(a)' '**>>> a' '[3, 4, 1065353216]**' >issue.md
	rests_on pasted-output fixed
}

@test "a statement that is not Python is passed over, to confirm and never to dismiss" {
	serve_index
	issue 'mean is wrong' 'numpy 1.10 gives 8.3333' "${MEAN[@]}" 'result = mean([3, 5, 8, 9])' 'print(f"The mean'
	rests_on value-in-issue fixed
	concludes needs-information 125 issue.md --with numpy==2.0
}

@test "a result of the wrong size is the same bug whatever memory it shows" {
	serve_index
	issue 'the slice is wrong' 'numpy 1.10' 'import numpy, time' 'def cut():' \
		'    return [0, time.time_ns()] if numpy.version == "1.10" else []' 'print(f"tensor({cut()})")'
	rests_on other-release fixed
}

@test "of two devices, the CPU is wrong if the other has the right value, and is fixed only by giving that" {
	serve_index
	local devices=('import numpy' 'for device in ("cpu", "cuda"):' '    print(device, root(device))')
	issue 'root differs between CPU and CUDA' $'numpy 1.10\n```\ncpu tensor(nan+nanj)\ncuda tensor(0.+0.j)\n```\nIt should be 0+0j.' \
		'def root(device):' '    return "tensor(nan+nanj)"' "${devices[@]}"
	concludes confirmed 1 issue.md --quick
	issue 'root differs between CPU and CUDA' $'numpy 1.10\n```\ncpu [1] [2]\ncuda [1, 7, 7] [2, 1, 1]\n```' \
		'def root(device):' '    return "[1] [2]" if numpy.version == "1.10" else "[1, 7, 7] [2, 0, 0]"' "${devices[@]}"
	concludes confirmed 1 issue.md --quick
	sed -i 's/2, 0, 0/2, 1, 1/' issue.md
	concludes fixed 1 issue.md --quick
}

@test "a crash that depends on the heap is sought on another, and a refusal in its place is no other failure" {
	serve_index
	issue 'Segmentation fault in pad' 'numpy 2.0' 'import ctypes, numpy' 'libc = ctypes.CDLL(None)' \
		'libc.malloc.restype = ctypes.c_void_p' 'unwritten = ctypes.c_ubyte.from_address(libc.malloc(100_000) + 99_000).value' \
		'if unwritten == 90:' '    ctypes.string_at(0)'
	concludes confirmed 1 issue.md --quick
	contains "$reply" MALLOC_PERTURB_
	issue 'Segmentation fault in pad' 'numpy 1.9.7' 'import numpy' 'def pad(width):' '    raise ValueError(f"negative width {width}")' 'pad(-1)'
	concludes not-reproduced 0 issue.md --quick
}

@test "a script that is said to raise, and ends cleanly, is dismissed though it prints results" {
	serve_index
	issue '求均值' 'numpy 2.0，上述代码会报错' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))'
	concludes not-reproduced 0 issue.md
	issue 'mean fails' 'numpy 2.0. With the exception of 3, it does not match.' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))'
	concludes needs-information 0 issue.md
}

@test "a type or a short list counts if the issue has no other that the reporter may have seen" {
	serve_index
	local total=('import numpy' 'def total(kind):' '    return "int" + str(2**6) if numpy.version == "1.10" else kind' 'print(total("int32"))')
	issue 'total 改变了类型' 'numpy 1.10，int32 求和之后变成了 int64' "${total[@]}"
	rests_on value-in-issue fixed
	issue 'total is inaccurate' 'numpy 2.0. It happens with int64 too.' "${total[@]:0:2}" '    return "int" + str(2**6)' "${total[3]}"
	concludes needs-information 125 issue.md --quick
	issue 'total 改变了类型' 'numpy 1.10，求和之后变成了 int64 或者 float64' "${total[@]:0:2}" '    return "int" + str(2**6)' "${total[3]}"
	concludes needs-information 0 issue.md --quick
}

@test "a wrong value is told from a right one that is very near it" {
	serve_index
	issue 'convert loses precision' $'numpy 1.10 gives 16777216.0\nExpected: 16777217.0' 'import numpy' \
		'def convert():' '    return 2.0**24 + (numpy.version != "1.10")' 'print(convert())'
	rests_on value-in-issue fixed
}

@test "an error in other words is the same one only in a release that stands in" {
	serve_index
	local log=$'\n```\nTraceback (most recent call last):\n  File "t.py", line 3, in <module>\n    numpy.version.index("x")\nValueError: the substring was never found\n```'
	issue 'index refuses a letter' "numpy 1.9.7$log" 'import numpy' 'numpy.version.index("x")'
	concludes confirmed 1 issue.md --quick
	issue 'index refuses a letter' "numpy 1.10$log" 'import numpy' 'numpy.version.index("x")'
	concludes fails-differently 125 issue.md --quick
	issue 'index refuses a letter' "numpy 1.9.7${log/the substring was never found/unreachable code}" 'import numpy' 'numpy.version.index("x")'
	concludes fails-differently 125 issue.md --quick
}

@test "an engine that fails on the way is named as the trouble" {
	serve_index
	proxy --upload 'the daemon is out of order' --upload 'the daemon is out of order'
	issue 'mean is wrong' 'numpy 1.10' "${MEAN[@]}" 'print(mean([3, 5, 8, 9]))'
	concludes unknown 125 issue.md
	contains "$(recorded .finding.text)" 'out of order'
}

@test "another line with the same value does not make a fix, nor do fewer digits" {
	serve_index
	issue 'check is wrong' $'numpy 1.10\n```\nequal: False\n```' 'import numpy' 'def check():' '    return False' \
		'print("equal:", check())' 'print("new:", numpy.version != "1.10")'
	concludes confirmed 1 issue.md --quick
	issue 'total is wrong' $'numpy 1.10 gives 0.99999994\nExpected: 1.0' 'import numpy' \
		'def total():' '    return f"{1 - 6e-8:.{8 if numpy.version == str(1.1) + str(0) else 4}f}"' 'print(total())'
	concludes confirmed 1 issue.md --quick
}

@test "a traceback that was cut off tells of an error, and of its line" {
	serve_index
	local log=$'\n```\nValueError  Traceback (most recent call last)\n----> 2 place = numpy.version.index("2")\n```'
	issue 'A question' "numpy 1.10$log" 'import numpy' 'place = numpy.version.index("2")'
	concludes fixed 1 issue.md --quick
	concludes not-reproduced 0 issue.md --with numpy==2.0
}

@test "a release that came out after the issue only stands in for the reporter's preview" {
	serve_index
	issue Odd 'numpy 1.11 raises `ValueError: the sum is odd`.' 'import numpy' 'if numpy.version == "1.10":' '    raise ValueError("the sum is odd")' 'print(1)'
	concludes not-reproduced 0 issue.md --quick --date 2021-01-01
	concludes fixed 1 issue.md --quick --date 2019-01-01
}

@test "a script's own expected value is a check, however small it is" {
	serve_index
	issue 'grad loses a component' 'numpy 1.10' 'import numpy' 'def grad():' \
		'    return [0.0 if numpy.version == "1.10" else -2.0**-54, 2.0**-54]' 'actual = grad()' 'expected = [-5.5511e-17, 5.5511e-17]'
	rests_on own-check fixed
}
