#!/usr/bin/env bats
# The command line and the configuration, with no engine.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	export DOCKER_HOST=unix://$BATS_TEST_TMPDIR/absent.sock
	script pass
}

# refuses STATUS WORDS ARGUMENTS...
refuses() {
	run "-$1" repro "${@:3}"
	contains "$output" "$2"
}

@test "slips in commands, options, actions and images get a suggestion" {
	refuses 2 "did you mean 'run'?" rnu
	refuses 2 "did you mean 'repro run bug.py'?" bug.py
	refuses 2 "did you mean '--image'?" run bug.py --imgae x
	refuses 2 "did you mean '--expect'?" run bug.py -expect x
	refuses 2 "did you mean 'update'?" images updte
	refuses 2 "did you mean 'paddle-2.6-gpu'?" run bug.py --image padle-2.6-gpu
	refuses 2 "did you mean 'paddle:2.6.0-gpu-cuda11.2'?" run bug.py --image paddle:2.6.0-gpu-cuda11.3
	refuses 2 "unknown image 'python-2.7.18.1'" run bug.py --image python-2.7.18.1
}

@test "a bad command line exits 2 and names the fault" {
	refuses 2 "a command is needed"
	refuses 2 "an image is needed" run bug.py
	refuses 2 "a script is needed" run --image "$PYTHON"
	refuses 2 "go after --" run bug.py extra --image "$PYTHON"
	refuses 2 "takes one image" run bug.py --image 'python-*'
	refuses 2 "--expect needs a value" run bug.py --expect --image "$PYTHON"
	refuses 2 "--network takes no value" run bug.py --network=yes
	local option
	for option in --seed=-1 --seed=4294967296 --timeout=0 --timeout=nan --memory=5 --memory=1X \
		--gpus=some --expect= '--expect-regex=(' --expect-signal=NOPE --expect-exit=256 --env=A \
		--engine=lxc '--mirror=not a host' --mount=.:/proc; do
		refuses 2 "repro: ${option%%=*}: " run bug.py --image "$PYTHON" "$option"
	done
}

@test "a file that cannot be used exits 125" {
	refuses 125 "No such file" run absent.py --image "$PYTHON"
	ln -s /etc/passwd link.py
	refuses 125 "a link out of its folder" run link.py --image "$PYTHON"
	refuses 125 "is not a file" run . --image "$PYTHON"
	refuses 125 "No such file" run bug.py --image "$PYTHON" --expect-log absent.txt
	refuses 125 "shows no traceback" run bug.py --image "$PYTHON" --expect-log bug.py
	refuses 125 "larger than the limit of 16 MiB" run bug.py --image "$PYTHON" --expect-log /dev/zero
}

@test "the manual names exactly the options that --help does" {
	options() { grep -oE -- '--[a-z][a-z-]+' | sort -u; }
	equals "$(repro run --help | grep '^  -' | cut -c1-26 | options)" \
		"$(grep '^| `-' "$LAB_SOURCE/docs/reference.md" | cut -d'|' -f2 | options)"
}

@test "with no engine the run is inconclusive, and still has a record" {
	verdict inconclusive --engine docker
	because engine "cannot reach a Docker engine"
	equals "$(jq -c . "$XDG_DATA_HOME"/repro/records/*.json)" "$record"
}

@test "the catalog has the documented names, and no digests" {
	image() { repro images list "$1" --json | jq -r '.[0].image'; }
	equals "$(image paddle-2.6-gpu)" paddlepaddle/paddle:2.6.0-gpu-cuda11.2-cudnn8.2-trt8.0
	equals "$(image paddle:2.6.0-gpu-cuda11.2)" "$(image paddle-2.6-gpu)"
	equals "$(repro images --json | jq '[.[] | select(.digest)] | length')" 0
}

@test "a glob expands in version order" {
	equals "$(repro images list 'python-3.?' 'python-3.1[01]' --json | jq -r '[.[].name] | join(" ")')" \
		"python-3.7 python-3.8 python-3.9 python-3.10 python-3.11"
	equals "$(repro images list 'python-*' --json | jq -r '.[3].name')" python-3.10
}

@test "the user's file extends the built-in one, and the project's extends both" {
	printf '[mine]\nimage = a/b:1\n[python-3.11]\nimage = a/python:1\n' >>"$XDG_CONFIG_HOME/repro/images.conf"
	printf '[mine]\ngpu = yes\n' >images.conf
	mkdir -p deep/down
	cd deep/down
	equals "$(repro images list mine python-3.11 --json | jq -c '[.[] | [.image, .gpu]]')" \
		'[["a/b:1",true],["a/python:1",false]]'
}

@test "configuration saved with GBK, UTF-16 or CRLF reads the same" {
	local encoding
	for encoding in GBK UTF-16 UTF-8; do
		printf '# 镜像\r\n\r\n[飞桨]\r\n  image = a/b:1  ; 注释\r\n' | iconv -t "$encoding" >images.conf
		equals "$(repro images list 飞桨 --json | jq -r '.[0].image')" a/b:1
	done
}

@test "configuration and lock errors give the file and line" {
	printf '[a]\nimage = a\n\nimgae = b\n' >images.conf
	refuses 125 "$PWD/images.conf:4: unknown key 'imgae' in [a]; did you mean 'image'?" images
	printf '[mirrors]\ndocker.io = a.example.com\n' >images.conf
	refuses 125 "images.conf:1: a project cannot set mirrors" images
	rm images.conf
	printf '{"format": 1,\n<<<<<<< HEAD\n' >images.lock
	refuses 125 "$PWD/images.lock:2:" run bug.py --image "$PYTHON"
	echo '{"format": 2, "images": {}}' >images.lock
	refuses 125 "newer repro" run bug.py --image "$PYTHON"
}

@test "a failed write of the result is noticed" {
	full() { repro images >/dev/full; }
	run -125 full
	contains "$output" "cannot write to standard output"
}
