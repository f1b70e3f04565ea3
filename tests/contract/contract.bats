#!/usr/bin/env bats
# What every engine must do. scripts/test runs this once for each way to one, named in $CONTRACT.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	if [ "$CONTRACT" = bwrap ]; then
		needs_bwrap
		PYTHON=$SYSTEM_PYTHON
		chmod 755 "$BATS_RUN_TMPDIR"
		chmod 777 "$BATS_TEST_TMPDIR"
	else
		needs_engine
	fi
}

no_script_runs() {
	! pgrep -f "python[0-9.]* bug.py marker-$$"
}

@test "a run names its engine, and gives the seed's numbers" {
	script 'import random' 'print(random.random())'
	verdict not-reproduced --seed 1
	equals "$(cell .stdout)" 0.13436424411240122
	local -A expected=([docker]='docker Docker false' [tls]='docker Docker true' [ssh]='docker Docker true'
		[new_docker]='docker Docker false' [remapped]='docker Docker false' [podman_5]='docker Podman false'
		[podman]='docker Podman false' [bwrap]='bwrap bubblewrap false' [kubernetes]='kubernetes Kubernetes true')
	equals "$(cell '.environment | "\(.engine) \(.engine_product) \(.remote)"')" "${expected[$CONTRACT]}"
}

@test "exceptions, statuses, signals and hangs are told apart" {
	script 'raise KeyError("k")'
	verdict reproduced --expect "KeyError: 'k'"
	script 'import os' 'os._exit(139)'
	verdict different-failure --expect-signal SEGV
	script 'import ctypes' 'ctypes.string_at(0)'
	verdict reproduced --expect-signal SEGV
	script 'def spin():' '    while True: pass' 'spin()'
	verdict reproduced --expect-hang --timeout 1
	equals "$(cell '.failure.frames[-1].function')" spin
}

@test "the script is confined" {
	echo secret >../outside
	cat >bug.py <<-END
		import ctypes, errno, getpass, os, pwd, socket
		status = open("/proc/self/status").read()
		assert os.getuid() and "CapEff:\t0000000000000000" in status and "NoNewPrivs:\t1" in status
		assert ctypes.CDLL(None).unshare(0x10000000) == -1
		assert "LEAK" not in os.environ and not os.path.exists("$BATS_TEST_TMPDIR/outside")
		assert not os.access("/usr", os.W_OK) and not os.access("/", os.W_OK) and not os.access("/proc/1/fd", os.R_OK)
		assert "$CONTRACT" == "kubernetes" or not [name for _, name in socket.if_nameindex() if name.startswith("e")]
		assert socket.socket().connect_ex(("10.200.0.1", 8080)) == errno.ENETUNREACH
		assert socket.gethostbyname("localhost") == socket.gethostbyname(socket.gethostname()) == "127.0.0.1"
		assert getpass.getuser() and pwd.getpwuid(os.getuid()) and not os.listdir(os.environ["HOME"])
	END
	LEAK=1 verdict not-reproduced
}

@test "the folder is a writable copy, without what is ignored, and output comes back whole" {
	mkdir -p 数据 logs
	head -c 3000000 /dev/urandom >数据/blob
	echo token >.env
	echo old >logs/a.log
	printf '.env\r\n*.log\r\n' >.reproignore
	script 'import hashlib, os' 'print(hashlib.sha256(open("数据/blob", "rb").read()).hexdigest(), os.path.exists(".env"), os.listdir("logs"))' \
		'open("数据/blob", "wb").write(b"new")' 'for _ in range(5000): print("中" * 1000)' 'print("end")'
	verdict reproduced --expect end --quiet --keep-output 16M --save ../saved
	equals "$(cell '.stdout | split("\n") | "\(.[0]) \(length) \(.[1:-2] | unique | length)"')" \
		"$(sha256sum <数据/blob | cut -c1-64) False [] 5003 1"
	equals "$(cat ../saved/数据/blob)" new
}

@test "a large file is mounted, or refused at once where it would have to be sent" {
	mkdir data
	truncate -s 20G data/big.bin
	script 'import os' 'assert os.path.getsize("data/big.bin") == 20 << 30' 'open("data/new", "w")'
	if [[ $CONTRACT == @(tls|ssh|kubernetes) ]]; then
		verdict inconclusive
		because workspace "data/big.bin"
		contains "$(cell .next)" .reproignore
	else
		verdict not-reproduced
	fi
}

@test "passing the limit on memory, processes or space is inconclusive" {
	script 'import subprocess, sys' 'subprocess.run([sys.executable, "-c", "import time; x = b\"x\" * (400 << 20); time.sleep(5)"])'
	verdict inconclusive --memory 100M
	because memory
	script 'import os, time' 'for _ in range(50):' '    if not os.fork(): break' 'time.sleep(5)'
	verdict inconclusive --processes 32
	because limit "32 processes"
	script 'open("big", "wb").write(b"x" * (20 << 20))'
	verdict inconclusive --scratch 8M
	because limit
}

@test "a GPU that is not there is never a CPU run" {
	needs_no_gpu
	script 'print("ran")'
	verdict not-reproduced
	REPRO_KUBE_WAIT=4 verdict inconclusive --gpus all
	because gpu
	equals "$(cell .stdout)" ""
}

@test "Ctrl-C and kill -9 leave nothing running" {
	script 'import time' 'print("ready")' 'time.sleep(120)'
	local signal
	for signal in INT KILL; do
		: >../output
		start_in_background -- "marker-$$"
		run ! no_script_runs
		kill "-$signal" "$client"
		wait_until 10 no_script_runs
	done
}

@test "a package is installed once, works offline, is there in a shell, and gc frees it" {
	script 'import six' 'print(six.__version__)'
	verdict not-reproduced --with six==1.16.0
	equals "$(cell '.stdout + .environment.packages.six')" $'1.16.0\n1.16.0'
	# A cluster keeps only the versions, which each pod installs.
	local index=http://127.0.0.1:1/
	[ "$CONTRACT" != kubernetes ] || index=$PIP_INDEX_URL
	PIP_INDEX_URL=$index verdict not-reproduced --with six==1.16.0
	lacks "$(cat ../stderr)" "installing six"
	equals "$(echo 'python bug.py' | repro shell)" 1.16.0
	# A second environment sees nothing of the first, and goes without harm to it.
	script 'import glob, os, six' 'assert len(glob.glob("/opt/repro-packages/trees/*")) <= 1 and not os.access(six.__file__, os.W_OK)'
	answers 0 matrix bug.py --image "$PYTHON" --with 'six<1.17' --drop
	lacks "$(cat ../stderr)" "not dropped"
	PIP_INDEX_URL=$index verdict not-reproduced --with six==1.16.0
	equals "$(repro gc --json | jq -c '[.[] | select(.kind == "environment") | .outcome]')" '["removed"]'
	equals "$(repro gc --json | jq '[.[] | select(.kind == "environment")] | length')" 0
}

@test "the seed fixes the kernel's entropy, and warm trials draw what cold ones do" {
	varying_lines --image "$PYTHON"
	# The runtime's own profile keeps address randomisation on.
	[[ $CONTRACT != @(podman*|kubernetes) ]] || varying=${varying/address/} varying=${varying/ object-order/}
	equals "$varying" ""
	script 'import os, random, uuid' 'assert (uuid.uuid4().int + random.getrandbits(1)) % 2'
	verdict reproduced --seeds 0..5 --cold
	local cold
	cold=$(cell '.failing_seeds | tojson')
	verdict reproduced --seeds 0..5
	equals "$(cell '.failing_seeds | tojson') $(cell '.warm_runs >= 4')" "$cold true"
}
