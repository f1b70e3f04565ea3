#!/usr/bin/env bats
# What is particular to the engine with no daemon. tests/contract has the rest.
# shellcheck disable=SC2119 # the helpers take options, not the test's arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_bwrap
	export DOCKER_HOST=unix://$BATS_TEST_TMPDIR/absent.sock HOME=$BATS_TEST_TMPDIR/home
	unset PYENV_ROOT
	mkdir -p "$HOME" ../bin
	PATH=$BATS_TEST_TMPDIR/bin:/usr/bin:/bin
	PYTHON=$SYSTEM_PYTHON
	script pass
}

# stand_in PROGRAM LINE...
stand_in() {
	printf '%s\n' '#!/bin/sh' "${@:2}" >"../bin/$1"
	chmod +x "../bin/$1"
}

@test "with no daemon it is the default, says so, and hides the host's packages" {
	script 'import sys' 'print([path for path in sys.path if "-packages" in path])'
	verdict not-reproduced
	equals "$(cell .stdout)" "['/opt/repro/env/lib/${PYTHON/-/}/site-packages']"
	contains "$(cell '.notes | join(";")')" "not the official image;ran without Docker: cannot reach"
	contains "$(cell '.notes[-1]')" "only watched: memory, processes"
	equals "$(cell '[.environment.digest, .sandbox.memory] | tojson')" '[null,null]'
	gives inconclusive bug.py --image some/image:1
	because engine "no pip equivalent"
}

@test "a Python is found behind pyenv's shims, uv and a wrapper, and brings no more of its home" {
	local real=$LAB_CACHE/layers/python-3.7-pip
	[ -e "$real" ] || skip "the lab's Python 3.7 was not built, for want of Docker"
	script 'import os, sys' "print(sys.version_info[:2], os.path.exists('$real/conda-meta'))"
	finds() {
		gives not-reproduced bug.py --image old
		equals "$(cell .stdout)" "(3, 7) False"
	}
	printf '[old]\nimage = python:3.7\npython = 3.7\n' >images.conf
	gives inconclusive bug.py --image old
	contains "$(cell .next)" "uv python install 3.7"

	mkdir -p ../manager/{shims,versions} "$XDG_DATA_HOME/uv/python"
	ln -s "$real" ../manager/versions/3.7.12
	PATH=$BATS_TEST_TMPDIR/manager/shims:$PATH finds
	ln -s "$real" "$XDG_DATA_HOME/uv/python/cpython-3.7.12-linux"
	finds
	rm "$XDG_DATA_HOME"/uv/python/*
	stand_in python3.7 "exec $real/bin/python \"\$@\""
	finds
}

@test "a catalog name means its wheel, or its nearest with a note; the user's version wins" {
	# The system's Python may have no pip, and the made-up index has none to give.
	"$LAB_CACHE/tools/bin/pip" download --quiet --dest ../wheels pip
	serve_index
	export PIP_FIND_LINKS=$BATS_TEST_TMPDIR/wheels
	printf '[kit-1]\nimage = a/b:1\npip = leaf==1.0 branch==1.0\n[kit-2]\nimage = a/b:2\npip = leaf==2.0.5\npip-otherwise = leaf==2.*\naliases = kit-2.0.5\n' >images.conf
	script 'import leaf' 'print(leaf.version)'
	gives not-reproduced bug.py --image kit-1 --with 'leaf>=1' --with branch
	equals "$(cell '.stdout + .environment.packages.branch')" $'1.0\n1.0'
	gives not-reproduced bug.py --image kit-1 --with leaf==2.0
	equals "$(cell '.stdout + .notes[0]')" $'2.0\nas asked, this is not the image\'s own leaf==1.0'
	gives not-reproduced bug.py --image kit-2
	contains "$(cell '.notes | join(";")')" "no wheel for leaf==2.0.5"
	gives inconclusive bug.py --image kit-2.0.5
	because install "stands for leaf==2.0.5, and the index has no wheel"
}

@test "bubblewrap 0.6 works without its missing option, and an older one is refused" {
	stand_in bwrap 'case " $* " in *" --version "*) echo bubblewrap 0.6.1; exit ;; *" --size "*) exit 1 ;; esac' 'exec /usr/bin/bwrap "$@"'
	script 'import time' 'open("big", "wb").write(b"x" * (20 << 20))' 'time.sleep(5)'
	verdict inconclusive --scratch 8M
	because limit /workspace
	contains "$(cell '.notes[-1]')" "scratch space"
	stand_in bwrap 'echo bubblewrap 0.4.1'
	verdict inconclusive
	because engine "0.4.1 is too old"
}

@test "shared memory counts towards the limit" {
	script 'import mmap, time' 'memory = mmap.mmap(-1, 300 << 20)' 'memory[::4096] = bytes(300 << 8)' 'time.sleep(5)'
	verdict inconclusive --memory 100M
	because memory
}

@test "AppArmor's refusal is explained with its fix, also by doctor" {
	# shellcheck disable=SC2016 # the stand-in's own argument
	stand_in bwrap '[ "$1" != --version ] || exec echo bubblewrap 0.9.0' 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'
	verdict inconclusive
	because engine AppArmor
	contains "$(cell .next)" "apparmor_parser -r"
	PIP_INDEX_URL=http://127.0.0.1:1/ run -125 repro doctor
	contains "$output" "problem  bwrap    AppArmor"
	contains "$output" "pip config set global.index-url"
}

@test "doctor reports the GPU, its driver, the disk and the index" {
	serve_index
	stand_in nvidia-smi 'echo "550.54.14, Stand-in"; echo "550.54.14, Stand-in"'
	run -0 repro doctor --json
	finding() { jq -r "first(.[] | select(.name == \"$1\")) | .status + \" \" + .text" <<<"$output"; }
	equals "$(finding gpu); $(finding driver); $(finding index)" "ok 2 x Stand-in; ok 550.54.14; ok http://$INDEX/simple answers"
	contains "$(finding disk)" "free for $XDG_CACHE_HOME/repro"
	contains "$(finding docker)" "warning cannot reach"
}

@test "only the GPUs that were asked for are passed through" {
	[ "$(id -u)" = 0 ] || skip "stand-in device nodes need root"
	with_gpus() {
		# shellcheck disable=SC2016 # expanded by that shell
		unshare --mount sh -ec 'mkdir "$0"; mount -t tmpfs tmpfs "$0"; cp -a /dev/null /dev/zero /dev/full /dev/*random /dev/tty "$0"
			for node in ctl 0 1; do cp -a /dev/null "$0/nvidia$node"; done; mount --bind "$0" /dev; "$@" || true' "$(mktemp -u -p ..)" "$@"
	}
	cc -shared -fPIC -o ../libcuda.so.1 "$LAB_SOURCE/tests/lab/libcuda.c"
	local options=(run --image "$PYTHON" --json --quiet --mount ../libcuda.so.1:/lib-cuda/libcuda.so.1)
	stand_in bwrap "exec /usr/bin/bwrap --setenv LD_LIBRARY_PATH /lib-cuda \"\$@\""
	record=$(with_gpus "$REPRO" "${options[@]}" --gpus device=1 -- sh -c 'echo /dev/nvidia*')
	equals "$(cell '.stdout + .environment.gpus[0].name')" $'/dev/nvidia1 /dev/nvidiactl\nStand-in'
	record=$(with_gpus "$REPRO" "${options[@]}" -- sh -c 'echo /dev/nvidia*')
	equals "$(cell .stdout)" '/dev/nvidia*'
}
