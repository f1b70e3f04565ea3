#!/usr/bin/env bats
# The C and C++ stacks of crashes and hangs.
# shellcheck disable=SC2154 # $record comes from the helpers

load ../helpers

setup_file() {
	c++ -O2 -fno-optimize-sibling-calls -shared -fPIC -o "$BATS_FILE_TMPDIR/crashes.so" "$LAB_SOURCE/tests/lab/crashes.cpp"
}

# calls LINE...: write bug.py, in which `lib` is tests/lab/crashes.cpp.
calls() {
	cp "$BATS_FILE_TMPDIR/crashes.so" .
	script 'import ctypes, multiprocessing, sys, threading' 'lib = ctypes.CDLL("./crashes.so")' "$@"
}

# innermost COUNT: the last record's summary, and that many of its native functions.
innermost() {
	cell ".failure | [.summary] + (.native | reverse | .[:$1] | map(.function)) | join(\" < \")"
}

@test "a crash has its native stack beside Python's, on old and new Pythons, and in every report" {
	calls 'lib.fault_and_recover()' 'lib.read_file(0)'
	gives reproduced bug.py --image lab/python:3.7 --seed none
	equals "$(innermost 2) $(cell '.failure.frames[0].line')" "SIGSEGV < read_header < read_file 4"
	contains "$(cell '.failure.native[].function')" ffi_call
	contains "$(repro report)" $'crashes.so: read_header\ncrashes.so: read_file\n'
	calls 'threading.Thread(target=lib.terminate_by_exception).start()'
	answers 1 matrix bug.py --image lab/python:3.14 --markdown ../run.md --html ../run.html
	contains "$(innermost 2)" " < lab::look_up() < lab::promise_not_to_throw()"
	contains "$(cat ../run.md)" $'crashes.so: lab::look_up()\n'
	contains "$(cat ../run.html)" $'native       crashes.so: lab::look_up\n'
	contains "$(cat ../run.html)" '<pre>crashes.so: lab::look_up()'
}

@test "a child's own handler still runs, and the stack is that of the fault" {
	needs_bwrap
	calls 'child = multiprocessing.Process(target=lambda: (lib.take_over_signals(), lib.divide_by_zero()))' \
		'child.start(); child.join(); sys.exit(-child.exitcode)'
	gives reproduced bug.py --engine bwrap --image "$SYSTEM_PYTHON"
	equals "$(innermost 2) $(cell .stderr)" "exit status 8 < long lab::divide<long>(long, long) < divide_by_zero own handler"
}

@test "a stack that overflowed, leads nowhere or is lost leaves the signal as it is" {
	calls 'getattr(lib, sys.argv[1])(0)'
	verdict reproduced -- recurse
	equals "$(innermost 2)" "SIGSEGV < recurse < recurse"
	verdict reproduced -- call_nothing
	equals "$(innermost 2)" "SIGSEGV <  < call_nothing"
	verdict reproduced -- lose_the_stack
	equals "$(innermost 2)" "SIGFPE < lose_the_stack"
}

@test "a hang has the call in which it waits, whatever is in the files of crashes" {
	calls 'import os; os.mkfifo("/run/repro/notes/crash0"); open("/run/repro/notes/crash1", "wb").write(b"\1" * 999)' \
		'lib.wait_for_ever()'
	verdict reproduced --expect-hang --timeout 2
	equals "$(innermost 2)" "still running after 2 s < pause < wait_for_ever"
}

@test "bisect --bad, a log from gdb and minimize each keep two crashes of one signal apart" {
	serve_index
	calls 'from numpy import version' 'if version == "1.10": lib.read_file(1)' 'if version in ("1.11", "2.0"): lib.read_file(0)'
	answers 0 bisect bug.py -i "$PYTHON" --across numpy --bad 2.0 --seed 1
	equals "$(recorded '.boundaries[] | "\(.after) \(.neighbour.summary)"')" "numpy==1.11 SIGSEGV"

	printf '%s\n' 'Program received signal SIGSEGV, Segmentation fault.' '#0  read_header () at crashes.cpp:9' \
		'#1  0x00007f12 in read_file (footer=0) at crashes.cpp:20' >../log.txt
	calls 'footer = 1' 'footer -= int(sys.argv[1])' 'lib.read_file(footer)'
	verdict reproduced --expect-log ../log.txt -- 1
	verdict different-failure --expect-log ../log.txt -- 0

	calls 'footer = 3' 'footer -= 3' 'lib.read_file(footer)'
	answers 0 minimize bug.py -i "$PYTHON"
	gives reproduced minimal.py -i "$PYTHON" --expect-log ../log.txt
}
