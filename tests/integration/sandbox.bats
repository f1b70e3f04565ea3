#!/usr/bin/env bats
# What a script can and cannot do. Each limit is checked from inside.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "the script is not root, has no capabilities, and is under our seccomp filters" {
	script 'import getpass, os, pwd' 'assert os.getuid() and os.getgid()' \
		'print(getpass.getuser(), pwd.getpwuid(os.getuid()).pw_dir)' 'print(open("/proc/self/status").read())'
	verdict not-reproduced
	local line
	for line in 'repro /home/repro' $'CapBnd:\t0000000000000000' $'NoNewPrivs:\t1' $'Seccomp_filters:\t4'; do
		contains "$(cell .stdout)" "$line"
	done
}

@test "our policy refuses namespaces and rare sockets where the engine's profile is off" {
	cat >bug.py <<-'END'
		import ctypes, errno, os, socket, threading
		libc = ctypes.CDLL(None, use_errno=True)
		def refused(result): assert result == -1 and ctypes.get_errno() in (errno.EPERM, errno.ENOSYS)
		CLONE_NEWUSER, IO_URING_SETUP, CLONE3 = 0x10000000, 425, 435
		refused(libc.unshare(CLONE_NEWUSER))
		refused(libc.syscall({"x86_64": 56, "aarch64": 220}[os.uname().machine], CLONE_NEWUSER | 17, 0, 0, 0, 0))
		refused(libc.syscall(CLONE3, 0, 0))
		refused(libc.syscall(IO_URING_SETUP, 0, 0))
		refused(libc.personality(0x400000))
		refused(libc.socket(socket.AF_VSOCK, socket.SOCK_STREAM, 0))
		threading.Thread(target=print).start()
	END
	proxy --host-config '{"SecurityOpt": ["seccomp=unconfined"]}'
	verdict not-reproduced
}

@test "there is no network, but localhost and the host name work" {
	script 'import socket' 'print([name for _, name in socket.if_nameindex() if name.startswith("e")])' \
		'for host in "localhost", socket.gethostname():' \
		'    server = socket.create_server((host, 0)); socket.create_connection((host, server.getsockname()[1]))'
	verdict not-reproduced
	equals "$(cell '.stdout + (.sandbox.network | tojson)')" $'[]\nfalse'
	verdict not-reproduced --network
	equals "$(cell '.stdout + (.sandbox.network | tojson)')" $'[\'eth0\']\ntrue'
}

@test "only the variables that were granted get in, and secrets stay out of the record" {
	script 'import os' 'print(sorted(set(os.environ) - {"LC_CTYPE"}), os.environ["A"])'
	LEAK=1 http_proxy=http://127.0.0.1:1 verdict not-reproduced -e 'A=b c=d' -e HF_TOKEN=hunter2
	equals "$(cell .stdout)" "['A', 'HF_TOKEN', 'HOME', 'HOSTNAME', 'LD_PRELOAD', 'LOGNAME', 'NVIDIA_VISIBLE_DEVICES', 'PATH', 'PYTHONHASHSEED', 'PYTHONPATH', 'PYTHONUNBUFFERED', 'REPRO_SEED', 'REPRO_SEED_TAKEN', 'USER'] b c=d"
	lacks "$record" hunter2
}

@test "the script cannot reach the guest's channel, or bring the guest down" {
	cat >bug.py <<-'END'
		import os, resource, signal, sys
		attempts = [lambda: open("/proc/1/fd/1", "wb"), lambda: open("/proc/1/mem", "r+b"),
		            lambda: resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0))]
		for attempt in attempts:
		    try: attempt()
		    except PermissionError: print("refused")
		for number in signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM: os.kill(1, number)
		os.write(2, b"E\0\0\7exit=0\0")
		for name in os.listdir("/run/repro/notes"):
		    os.remove(f"/run/repro/notes/{name}"); os.mkfifo(f"/run/repro/notes/{name}")
		os._exit(7)
	END
	verdict reproduced
	equals "$(cell '.stdout + .failure.summary')" $'refused\nrefused\nrefused\nexit status 7'
}

@test "running out of memory is inconclusive, also when only a child dies" {
	script 'x = b"x" * (400 << 20)'
	verdict inconclusive --memory 100M
	because memory "the script was killed"
	equals "$(cell .failure.kind)" oom
	verdict reproduced --memory 100M --expect-signal KILL

	script 'import subprocess, sys' 'subprocess.run([sys.executable, "-c", "x = b\"x\" * (400 << 20)"])'
	verdict inconclusive --memory 100M
	because memory "a child process was killed"
	verdict inconclusive --memory 100M --expect-exit 0
}

@test "a hang that the memory limit caused is not the expected hang" {
	script 'import multiprocessing as mp' 'def eat(_): return len(b"x" * (400 << 20))' 'mp.Pool(1).map(eat, [0])'
	verdict inconclusive --memory 100M --timeout 3 --expect-hang
	because memory
}

@test "the limits on processes and scratch space hold, and are named" {
	script 'import os, time' 'for _ in range(100):' '    if not os.fork(): time.sleep(60)'
	verdict inconclusive --processes 32
	because limit "32 processes"
	script 'open("big", "wb").write(b"x" * (20 << 20))'
	verdict inconclusive --scratch 8M
	because limit "/workspace"
	script 'from multiprocessing.shared_memory import SharedMemory' 'm = SharedMemory(create=True, size=200 << 20)' \
		'm.buf[:] = b"x" * (200 << 20)' 'm.unlink()'
	verdict not-reproduced
	verdict inconclusive --scratch 8M --expect-signal BUS
}

@test "a daemon that the script leaves does not hold up the verdict" {
	script 'import subprocess' 'subprocess.Popen(["sleep", "600"], start_new_session=True)'
	verdict not-reproduced --timeout 30
	no_sandboxes --all
}

@test "an engine that drops a safeguard gets no script; a dropped limit is recorded" {
	script 'print("ran")'
	proxy --drop User
	verdict inconclusive
	because sandbox "root"
	equals "$(cell .stdout)" ""
	proxy --drop PidsLimit
	verdict not-reproduced
	equals "$(cell '.sandbox.processes')" null
}
