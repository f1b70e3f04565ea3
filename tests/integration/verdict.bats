#!/usr/bin/env bats
# Verdicts on real runs. tests/unit covers the formats of logs.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a clean end is not-reproduced, and the record has its core" {
	script 'print("fine")'
	verdict not-reproduced
	equals "$(jq -c '[.format, .command, .case.script, .trials, .hints]' <<<"$record")" \
		'[1,"run","print(\"fine\")\n",1,[]]'
	equals "$(cell '[.script, .seed, .vary, .runs, .reproduced, .failing_seeds, .failure, .stdout, .truncated] | tojson')" \
		'["bug.py",1024,{},1,0,[],null,"fine\n",false]'
	equals "$(cell '.environment | [.name, .engine, .digest[:7], .python[:4]] | join(" ")')" "$PYTHON docker sha256: 3.11"
}

@test "an exception is reproduced, or a different failure" {
	script 'raise ValueError("bad shape")'
	verdict reproduced
	equals "$(cell '.failure | .kind + " " + .summary')" "exception ValueError: bad shape"
	verdict reproduced --expect 'ValueError: bad' --expect-regex 'sh.pe$' --expect-exit 1
	verdict different-failure --expect 'ValueError: bad' --expect KeyError
}

@test "exit(139) is told from SIGSEGV, whatever the script prints" {
	script 'import os, sys' 'print("Fatal Python error: Segmentation fault\nSegmentation fault", file=sys.stderr)' 'os._exit(139)'
	verdict different-failure --expect-signal SEGV
	equals "$(cell .failure.kind)" exit
	verdict reproduced --expect-exit 139

	script 'import ctypes' 'print("before")' 'def crash(): ctypes.string_at(0)' 'crash()'
	verdict different-failure --expect-exit 139
	verdict reproduced --expect-signal SIGSEGV
	equals "$(cell '.failure.kind + " " + .failure.frames[1].function + " " + .stdout')" "signal crash before"
}

@test "signals that a PID 1 would survive or misreport arrive as they are" {
	script 'import os' 'os.abort()'
	verdict reproduced --expect-signal ABRT
	script 'import os' 'os.kill(os.getpid(), 15)'
	verdict reproduced --expect-signal TERM
	script 'import os' 'os.kill(os.getpid(), 9)'
	verdict reproduced
	equals "$(cell .failure.summary)" SIGKILL
}

@test "a timeout is a hang only if one was expected, and shows the stack" {
	script 'def spin():' '    while True: pass' 'spin()'
	verdict inconclusive --timeout 0.5
	because timeout
	verdict reproduced --timeout 0.5 --expect-hang
	equals "$(cell '.failure | .kind + " " + .frames[-1].function')" "timeout spin"
	script pass
	verdict not-reproduced --expect-hang
}

@test "a slow import is not taken for a hang" {
	# The stack is taken 0.3 s after the deadline.
	script 'import paddle, time' 'time.sleep(60)'
	gives inconclusive bug.py --image "$PADDLE" --timeout 0.1 --expect-hang
	because timeout "still importing"
}

@test "a reader that pauses does not make a hang" {
	script 'for _ in range(40): print("x" * 1000000)'
	repro images pull "$PYTHON"
	slowly() { repro run bug.py --image "$PYTHON" --timeout 4 --expect-hang | (sleep 6 && tail -n 8 | cut -c-200); }
	run slowly
	contains "$output" "not-reproduced:"
	# It ends while the guest waits for the reader.
	script 'import os, threading' 'threading.Timer(0.5, os._exit, [0]).start()' 'while True: print("x" * 1000)'
	run slowly
	contains "$output" "not-reproduced:"
}

@test "nor does one that is always a little slow" {
	script 'for _ in range(100): print("x" * 1000000)'
	repro images pull "$PYTHON"
	repro run bug.py --image "$PYTHON" --timeout 2 --expect-hang |
		python3 -c 'import os, time
while os.read(0, 65536): time.sleep(0.003)'
	equals "$(jq -r .verdict "$XDG_DATA_HOME"/repro/records/*.json | sed 's/not-reproduced/inconclusive/')" inconclusive
}

@test "expected text is never found in quoted source" {
	script 'import warnings' 'warnings.warn("careful")  # needle' 'x = {}["other"]  # needle'
	verdict different-failure --expect needle
	verdict reproduced --expect careful
}

@test "expected text is found in the part of the output that is not kept" {
	script 'for i in range(200000): print("needle" if i == 100000 else "hay " * 9)'
	verdict reproduced --expect needle --keep-output 2K --quiet
	equals "$(cell '[.truncated, (.stdout | length < 2200), (.stdout | contains("needle"))] | tojson')" '[true,true,false]'
}

@test "an exception is seen even if the script hides its traceback" {
	script 'import sys' 'sys.excepthook = lambda *a: None' 'raise KeyError("lost")'
	verdict reproduced --expect "KeyError: 'lost'"
}

@test "NaN is found in a clean run" {
	script 'print("loss", float("nan"))'
	verdict reproduced --expect-nan
	script 'print("has nan: False, took 5 nanoseconds")'
	verdict not-reproduced --expect-nan
}

@test "what the script lacks is inconclusive, unless it is the bug" {
	script 'import paddle'
	verdict inconclusive
	because missing-module "'paddle'"
	verdict inconclusive --expect ValueError
	verdict reproduced --expect ModuleNotFoundError

	script 'open("/data/train.csv")'
	verdict inconclusive
	because missing-file
	script 'import urllib.request' 'urllib.request.urlopen("http://data.invalid/")'
	verdict inconclusive
	because network
	script 'input()'
	verdict inconclusive
	because missing-input
	gives inconclusive --image "$PYTHON" -- python -m absent
	because missing-module
	gives inconclusive --image "$PYTHON" -- absent
	because missing-command
	gives inconclusive bug.py --image lab/base:1
	because missing-command "no Python"
}

@test "a pasted log matches by signature" {
	cp "$LAB_SOURCE"/tests/cases/numpy-isin-uint64-overflow/{repro.py,error.txt} .
	gives reproduced repro.py --image lab/numpy:2.0.0 --expect-log error.txt
	gives not-reproduced repro.py --image lab/python:3.7 --expect-log error.txt
	script 'def convert(): raise OverflowError("Python int too large to convert to C long")' 'convert()'
	verdict different-failure --expect-log error.txt
}

@test "what IPython, pytest and unittest really print matches a plain run" {
	printf '%s\n' 'import json' 'def load(): return json.loads("{bad")' >lib.py
	printf '%s\n' 'import unittest, lib' 'class T(unittest.TestCase):' '    def test_load(self): lib.load()' >test_lib.py
	script 'import lib' 'lib.load()'
	local command
	for command in 'IPython bug.py' 'IPython --xmode=Verbose bug.py' pytest 'pytest --tb=short' 'pytest --tb=native' unittest; do
		# shellcheck disable=SC2086 # the words of a command
		gives reproduced --image "$PADDLE" -- python -m $command
		cell '.stdout + .stderr' >../log.txt
		verdict reproduced --expect-log ../log.txt
	done
	gives reproduced --image "$PADDLE" --expect-log ../log.txt -- python -m pytest
	gives different-failure --image "$PADDLE" --expect 'lib.load()' -- python -m pytest
}

@test "Paddle's crash keeps its signal and native frames, and gains the Python stack" {
	script 'import paddle' 'paddle.to_tensor([-2**31], "int32") // paddle.to_tensor([-1], "int32")'
	repro images pull "$PADDLE"
	docker run --rm -i --network none "$LAB_REGISTRY/paddlepaddle/paddle:2.6.2" python - <bug.py &>../log.txt || true
	gives reproduced bug.py --image "$PADDLE" --expect-log ../log.txt --expect-signal FPE
	equals "$(cell '.failure | .summary + " " + .frames[0].file')" "SIGFPE in phi::funcs::ElementwiseCompute /workspace/bug.py"
	contains "$(cell '.failure.native[-1] | .library + " " + .function')" "phi::"
	script 'import paddle' 'paddle.nanmedian(paddle.ones([0, 0, 0]), axis=0)'
	gives different-failure bug.py --image "$PADDLE" --expect-log ../log.txt
}

@test "an error that the script survives is no match for a log, and no all-clear" {
	script 'raise KeyError("k")'
	verdict reproduced
	cell .stderr >../log.txt
	script 'import traceback' 'try: raise KeyError("k")' 'except KeyError: traceback.print_exc()'
	verdict inconclusive --expect-log ../log.txt
	verdict not-reproduced
	echo 'python bug.py' >run.sh
	gives inconclusive run.sh --image "$PYTHON" --expect-log ../log.txt
}

@test "shell scripts: a child's signal counts, the bare status does not, nor a masked failure" {
	script 'import ctypes' 'ctypes.string_at(0)'
	printf 'set -e\r\npython bug.py\r\necho unreached\r\n' >run.sh
	gives reproduced run.sh --image "$PYTHON" --expect-signal SEGV
	echo 'exit 139' >run.sh
	gives different-failure run.sh --image lab/base:1 --expect-signal SEGV
	printf '#!/bin/sh\npython -c "import torch"\necho done\n' >run.sh
	gives inconclusive run.sh --image "$PYTHON"
	because missing-module
}

@test "shell scripts: what never started, or failed out of sight, is no all-clear" {
	script 'raise KeyError("hidden")'
	local line
	for line in 'torchrun bug.py 2>&1 | cat' 'python absent.py' 'python -m paddle.distributed.launch' \
		'cd /home/aistudio' 'sleep 60 &' 'python bug.py 2>log'; do
		printf '%s\nseq 10\n' "$line" >run.sh
		gives inconclusive run.sh --image "$PYTHON"
	done
	gives reproduced run.sh --image "$PYTHON" --expect "KeyError: 'hidden'"
	printf 'set -x\necho fine | grep -c needle\ntrue\n' >run.sh
	gives not-reproduced run.sh --image "$PYTHON" --expect needle
}

@test "a Python script that gives up, or whose child dies, is no all-clear" {
	script 'print("CUDA is not available, skipping")'
	verdict inconclusive
	because gpu
	script 'def test_sum(): assert 1 == 2'
	verdict inconclusive
	because skipped
	script 'import ctypes, multiprocessing' 'multiprocessing.Process(target=ctypes.string_at, args=(0,)).start()'
	verdict reproduced
	equals "$(cell '.failure | "\(.summary) \(.exit)"')" "SIGSEGV 0"
	script 'import os' 'os.system("python -c \"import torch\"")'
	verdict inconclusive
	because missing-module
	script 'import subprocess' 'subprocess.run(["python", "-c", "import torch"], capture_output=True)'
	verdict inconclusive
	echo 'print(subprocess.run(["true"]))' >>bug.py
	verdict not-reproduced
	script 'import subprocess' 'subprocess.run(["sh", "-c", "exit 3; echo needle"], check=True)'
	verdict different-failure --expect needle
}

@test "the error of a Paddle DataLoader's worker is the failure, not the queue's" {
	script 'import paddle' 'class Data(paddle.io.Dataset):' '    def __len__(self): return 4' \
		'    def __getitem__(self, i): raise KeyError("label")' 'list(paddle.io.DataLoader(Data(), num_workers=2))'
	gives reproduced bug.py --image "$PADDLE"
	equals "$(cell .failure.summary)" "KeyError: 'label'"
	cell .stderr >../log.txt
	sed -i 's/raise KeyError("label")/1 \/ 0/' bug.py
	gives different-failure bug.py --image "$PADDLE" --expect-log ../log.txt
}

@test "output streams live, then the verdict follows in a few lines" {
	script 'import time' 'print("ready")' 'time.sleep(60)'
	start_in_background --timeout 60
	kill "$client"
	script 'print("partial", end="")' '1 / 0'
	run -1 --separate-stderr repro run bug.py --image "$PYTHON" --expect ZeroDivision
	equals "${lines[0]}" partial
	equals "${lines[1]}" "reproduced: the expected symptom was seen"
	contains "$output" "ZeroDivisionError: division by zero"
	contains "$output" "Python 3.11"
	contains "${lines[-1]}" "  next "
}

@test "a script's output cannot drive the terminal or damage the record" {
	script 'import sys' 'sys.stdout.buffer.write(b"\x1b]0;title\x07\x1b[2Ja\xff\x00\xe4\xb8\xad\n")' 'raise OSError("\x1b[2Jb")'
	run -1 repro run bug.py --image "$PYTHON"
	lacks "$output" $'\033'
	contains "$output" 'a�中'
	verdict reproduced
	equals "$(cell '.stdout[-5:] | tojson')" '"a�\u0000中\n"'
}

@test "a missing compiler is inconclusive, even on an error's second line" {
	script "raise RuntimeError(\"backend='inductor' raised:\\nInvalidCxxCompiler: No working C++ compiler found\")"
	verdict inconclusive
	because missing-command compiler
}

@test "XLA's refusal to allocate is a limit, and not the bug" {
	script 'raise RuntimeError("RESOURCE_EXHAUSTED: Out of memory allocating 1099511627776 bytes.")'
	verdict inconclusive
	because limit
}

@test "in Chinese the sentences change, and the ids and the verdict do not" {
	local ids='del(.id, .created, .cells[].duration_ms, .cells[].next, .cells[].cause.text, .cells[].notes)' english
	script 'import absent'
	verdict inconclusive
	english=$(recorded "$ids")
	LC_ALL=zh_CN.UTF-8 verdict inconclusive 2>/dev/null
	equals "$(recorded "$ids")" "$english"
	because missing-module 镜像
	run -125 repro run bug.py --image "$PYTHON" --quiet --lang zh
	contains "$output" 无法判定
	run -2 repro run bug.py --seed x --lang zh
	contains "$output" 应为
}

@test "the advice that a compiler appends is no part of an error's message" {
	script 'def guard():' '    raise AssertionError("\n\nYou can suppress this exception and fall back to eager by setting:\n    import torch._dynamo")' 'guard()'
	printf '%s\n' 'Traceback (most recent call last):' '  File "bug.py", line 3, in <module>' '    guard()' '  File "bug.py", line 2, in guard' 'AssertionError: ' >error.txt
	verdict reproduced --expect-log error.txt
	sed -i 's/You can suppress this exception/The guard is gone/' bug.py
	verdict different-failure --expect-log error.txt
}
