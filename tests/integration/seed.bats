#!/usr/bin/env bats
# The kernel's entropy from the seed, and what else the guest sees through the same channel.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a Python that reads /dev/urandom is fixed too, and another seed changes every draw" {
	varying_lines --image lab/python:3.7
	equals "$varying" ""
	local first
	first=$(cell .stdout)
	gives not-reproduced probe.py --image lab/python:3.7 --seed 5
	equals "$(cell .stdout | grep -Fx "$first" | cut -d' ' -f1 | grep -Evx 'address|(object|thread)-order' | xargs)" "host pid listing"
}

@test "grandchildren born at once all differ, and repeat" {
	script 'import os, time' 'def family(name):' '    if len(name) < 2:' '        for n in "abc":' \
		'            if not os.fork(): family(name + n); os._exit(0)' \
		'        time.sleep(time.time() % 0.01)' '        for _ in "abc": os.wait()' \
		'    else: os.write(1, f"{os.urandom(4).hex()} {name}\n".encode())' 'family("")'
	local runs=
	for _ in 1 2 3; do
		verdict not-reproduced
		runs+=$(cell .stdout)$'\n'
	done
	equals "$(sort -u <<<"$runs" | grep -c .) $(cut -d' ' -f1 <<<"$runs" | sort -u | grep -c .)" "9 9"
}

@test "3,000 forks under a SIGCHLD handler, and C calls under a fast timer, are never interrupted" {
	cat >bug.py <<-'END'
		import ctypes, os, signal
		signal.signal(signal.SIGCHLD, lambda *_: None)
		for _ in range(3000):
		    if not os.fork():
		        os._exit(len(os.urandom(1)) - 1)
		assert not any(os.wait()[1] for _ in range(3000))
		signal.signal(signal.SIGALRM, lambda *_: None)
		signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
		libc, room = ctypes.CDLL(None), ctypes.create_string_buffer(8)
		for _ in range(5000):
		    file = libc.open(b"/dev/urandom", 0)
		    assert libc.read(file, room, 8) == libc.getrandom(room, 8, 0) == 8
		    os.close(file)
		signal.setitimer(signal.ITIMER_REAL, 0)
	END
	verdict not-reproduced
	equals "$(cell '.seeding | [.entropy, .addresses, .missed_draws] | tojson')" '[true,true,0]'
}

@test "std::random_device and a large draw are served, and a bad buffer is the kernel's error" {
	script 'import ctypes, os, zlib' 'print(zlib.crc32(os.urandom(40 << 20)))' \
		'print(ctypes.CDLL(None)._ZNSt13random_device9_M_getvalEv(None))' 'assert ctypes.CDLL(None).getrandom(None, 8, 0) == -1'
	verdict not-reproduced
	local first
	first=$(cell .stdout)
	verdict not-reproduced
	equals "$(cell .stdout)" "$first"
}

@test "where the kernel refuses a listener, the libraries are still seeded and the record says so" {
	# The flags of seccomp() must be 0, as where another listener has the only place.
	proxy --host-config "$(jq -n '{defaultAction: "SCMP_ACT_ALLOW", syscalls: [{names: ["seccomp"], action: "SCMP_ACT_ERRNO",
		args: [{index: 1, value: 0, op: "SCMP_CMP_NE"}]}]} | {SecurityOpt: ["seccomp=\(tojson)"]}')" \
		--info '{"SecurityOptions": []}'
	script 'import ctypes, random' 'print(random.random())' 'assert ctypes.CDLL(None).unshare(0x10000000) == -1'
	verdict not-reproduced --seed 1
	equals "$(cell '.stdout + (.seeding.entropy | tostring)')" $'0.13436424411240122\nfalse'
	contains "$(cell '.notes[0]')" "only the libraries' global generators"
}

@test "an operator's own seccomp profile is kept, and --seed none turns everything off" {
	script 'import os' 'print(os.environ.get("REPRO_SEED"), open("/proc/self/personality").read())'
	verdict not-reproduced --seed none
	equals "$(cell .stdout)" "None 00000000"
	proxy --info '{"SecurityOptions": ["name=seccomp,profile=/etc/docker/own.json"]}'
	verdict not-reproduced
	equals "$(cell '.seeding | [.entropy, .addresses] | tojson')" '[true,false]'
}

@test "a swallowed attempt at the network, or a blocked call, explains a later failure" {
	script 'import socket' 'try: data = socket.create_connection(("data.invalid", 443))' 'except OSError: data = None' 'data.recv(1)'
	verdict inconclusive
	because network "tried to reach the network (data.invalid)"
	verdict reproduced --expect NoneType
	script 'import socket' 'socket.socket().connect_ex(("192.0.2.1", 80))'
	verdict not-reproduced
	contains "$(cell '.notes[0]')" 192.0.2.1
	script 'import ctypes' 'assert ctypes.CDLL(None).unshare(0x10000000) == 0'
	verdict inconclusive
	because permission "blocked this call: unshare"
	script 'import socket' 'server = socket.create_server(("localhost", 0))' 'socket.create_connection(server.getsockname())' '1 / 0'
	verdict reproduced
	mkdir ../libraries
	printf '%s\n' 'import socket, threading' 'late = threading.Timer(0.2, socket.socket().connect_ex, [("192.0.2.1", 80)])' 'late.start()' >../libraries/nosy.py
	script 'import nosy, os' 'nosy.late.join()' 'assert len(os.read(os.open("/dev/urandom", 0), 40 << 20)) < 40 << 20'
	verdict reproduced --mount ../libraries:/libraries -e PYTHONPATH=/libraries
}

@test "--deterministic sets the switches, and only when asked" {
	script 'import paddle' 'print(*paddle.get_flags("FLAGS_cpu_deterministic").values())'
	gives not-reproduced bug.py --image "$PADDLE" --deterministic
	equals "$(cell '.stdout + (.seeding.deterministic | tostring)')" $'True\ntrue'
	gives not-reproduced bug.py --image "$PADDLE"
	equals "$(cell .stdout)" False
}
