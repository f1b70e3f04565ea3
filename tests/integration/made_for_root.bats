#!/usr/bin/env bats
# Images are made to be run by root, through their entrypoint, on some engine's defaults.
# shellcheck disable=SC2119 # serve_index needs no options here
# The engines suite runs these on a current Docker and on Podman too.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

SLIM=library/python:3.11-slim
# A second Python, which only root can reach, with a package that the first lacks.
ROOTS_PYTHON='python -m venv --without-pip --system-site-packages /root/env; echo "name = 7" >/root/env/lib/python3.11/site-packages/own.py'

@test "the limit on open files is ours, is recorded, and never passes for the bug" {
	script 'files = [open("bug.py") for _ in range(3000)]'
	verdict not-reproduced
	[ "$(cell .sandbox.open_files)" -gt 3000 ]
	verdict not-reproduced --expect 'Too many open files'
	contains "$(cell .next)" "--open-files 1024"
	verdict reproduced --expect 'Too many open files' --open-files 1024
	equals "$(cell .sandbox.open_files)" 1024
	verdict inconclusive --open-files 1024
	because limit "open files"
	# More than the engine may be able to give.
	script pass
	verdict not-reproduced --open-files 1048576
	[ "$(cell .sandbox.open_files)" = 1048576 ] || contains "$(cell '.notes[0]')" "allows only $(cell .sandbox.open_files) open files"
}

@test "a chosen limit on open files goes into the shell, the report and the bundle" {
	script 'files = [open("bug.py") for _ in range(3000)]'
	verdict reproduced --expect 'Too many open files' --open-files 1024
	contains "$(repro shell -- sh -c 'ulimit -n' </dev/null 2>&1)" 1024
	run -0 repro report
	contains "$output" " --open-files 1024"
	contains "$output" " --ulimit nofile=1024"
	repro pack -o ../bug.repro
	run -1 repro replay ../bug.repro
}

@test "a closed folder on PATH does not turn a missing command into a denied one" {
	script 'import subprocess' 'try: subprocess.run("absent")' 'except FileNotFoundError: subprocess.run("true")'
	gives not-reproduced bug.py --image "$PADDLE"
	script 'import subprocess' 'subprocess.run("absent")'
	gives inconclusive bug.py --image "$PADDLE"
	because missing-command absent
}

@test "a Python under /root is the one that runs, and root's credentials stay closed" {
	derive lab/roots:1 "$SLIM" "$ROOTS_PYTHON; mkdir /root/.pip; echo secret | tee /root/.pip/pip.conf >/root/.netrc" \
		'ENV PATH=/root/env/bin:/usr/local/bin:/usr/bin:/bin'
	script 'import os, own, sys' 'assert os.getuid() and sys.prefix == "/root/env"' \
		'assert not any(os.access(f"/root/{name}", os.R_OK) for name in ("", ".netrc", ".pip/pip.conf"))'
	local before
	before=$(docker images --all --quiet | wc -l)
	answers 0 matrix bug.py --image lab/roots:1 --vary N=1,2,3 -j 3
	equals "$(docker images --all --quiet | wc -l)" "$((before + 1))"
	equals "$(cell .environment.image_id)" "$(docker image inspect --format '{{.Id}}' lab/roots:1)"
	serve_index
	script 'import leaf, own'
	gives not-reproduced bug.py --image lab/roots:1 --with leaf
	contains "$(repro gc --images --dry-run)" repro-opened
	no_sandboxes --all
}

@test "so is one that a link leads to, with what PYTHONPATH, pip --user and pip -e put there" {
	derive lab/linked:1 "$SLIM" 'mkdir -p /app/bin /root/tools; cp -a /usr/local /root/uv; ln -s /root/uv/bin/python3.11 /app/bin/python
		mkdir -p /root/.local/lib/python3.11/site-packages; touch /root/tools/tool.py /root/.local/lib/python3.11/site-packages/users.py
		find /root/.local -type d -exec chmod 700 {} +' \
		'ENV PATH=/app/bin:/usr/local/bin:/usr/bin:/bin PYTHONPATH=/root/tools'
	script 'import sys, tool, users' 'assert sys.prefix == "/root/uv"'
	gives not-reproduced bug.py --image lab/linked:1
	derive lab/editable:1 "$SLIM" 'mkdir /root/src; touch /root/src/own.py; echo /root/src >/usr/local/lib/python3.11/site-packages/own.pth'
	script 'import own'
	gives not-reproduced bug.py --image lab/editable:1
}

@test "the variables that an entrypoint sets reach the script, and -e outranks them" {
	# shellcheck disable=SC2016 # the image's shell expands it
	derive lab/entry:1 "$SLIM" "$ROOTS_PYTHON"'; printf "%s\n" "#!/bin/bash" "echo banner" "[ ! -f /root/env/bin/activate ] || . /root/env/bin/activate" \
		"export MODE=\"two words\" LEVEL=1 TMPDIR=\$(mktemp -d)" "exec \"\$@\"" >/start; chmod +x /start' 'ENTRYPOINT ["/start"]' 'WORKDIR /root'
	script 'import os, own' 'assert not os.system("mktemp >&2") and not os.access("/root", os.R_OK)' \
		'print(os.environ["MODE"], os.environ["LEVEL"], os.environ["HOME"])'
	for _ in 1 2; do
		gives not-reproduced bug.py --image lab/entry:1 -e LEVEL=2
		equals "$(cell .stdout)" "two words 2 /home/repro"
	done
	run -0 repro report
	contains "$output" "docker run --rm --init --shm-size"
}

@test "an entrypoint sees the variables of -e, and a secret that it sets stays private" {
	# shellcheck disable=SC2016 # the image's shell expands it
	derive lab/flavours:1 "$SLIM" 'printf "%s\n" "#!/bin/sh" "export SVC_TOKEN=FAKE-sesame SPEED=\${FLAVOUR:-slow}" "exec \"\$@\"" >/start; chmod +x /start' 'ENTRYPOINT ["/start"]'
	script 'import os' 'print(os.environ["SVC_TOKEN"])' 'assert os.environ["SPEED"] == "slow"'
	gives not-reproduced bug.py --image lab/flavours:1
	gives reproduced bug.py --image lab/flavours:1 -e FLAVOUR=fast
	lacks "$(repro report)" FAKE
	gives not-reproduced bug.py --image lab/flavours:1
}

@test "an entrypoint that starts no command is named" {
	derive lab/server:1 "$SLIM" true 'ENTRYPOINT ["python", "-c", "pass"]'
	script pass
	gives not-reproduced bug.py --image lab/server:1
	contains "$(cell '.notes | join(" ")')" "entrypoint 'python' starts no command"
}

@test "one that fails before it has passed its variables on clears nothing" {
	derive lab/failing:1 "$SLIM" 'printf "%s\n" "#!/bin/sh -e" "export MODE=1" "mkdir /var/log/app" "exec \"\$@\"" >/start; chmod +x /start' \
		'ENTRYPOINT ["/start"]'
	script 'print("seen")'
	gives inconclusive bug.py --image lab/failing:1
	because entrypoint /var/log/app
	gives reproduced bug.py --image lab/failing:1 --expect seen
}

@test "an image that was built here is never pinned, and one that docker pulled is" {
	local name=moving/t$RANDOM$RANDOM mark
	printf '[own]\nimage = %s\n[pulled]\nimage = lab/base:1\n' "$name:1" >images.conf
	for mark in first second; do
		derive "$LAB_REGISTRY/$name:1" lab/base:1 "echo $mark >/mark"
		gives not-reproduced --image own -- cat /mark
		equals "$(cell '"\(.stdout)\(.environment.pinned) \(.environment.local_only)"')" "$mark"$'\nfalse true'
		docker rmi "$LAB_REGISTRY/$name:1"
	done
	derive own:1 lab/base:1 true
	gives not-reproduced --image own:1 -- true
	equals "$(cell .environment.local_only)" true
	gives not-reproduced --image pulled -- true
	equals "$(cell .environment.pinned)" true
}

@test "a process can read another's memory, as profilers and MPI do" {
	script 'import ctypes, os' 'source, copy = ctypes.create_string_buffer(b"seen"), ctypes.create_string_buffer(5)' \
		'vector = lambda buffer: (ctypes.c_size_t * 2)(ctypes.addressof(buffer), 4)' \
		'ctypes.CDLL(None).process_vm_readv(os.getpid(), vector(copy), 1, vector(source), 1, 0)' 'assert copy.value == b"seen"' \
		'assert ctypes.CDLL(None).process_vm_readv(1, vector(copy), 1, vector(source), 1, 0) == -1'
	verdict not-reproduced
}
