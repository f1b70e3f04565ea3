#!/usr/bin/env bats
# Look-alikes of the official images, used by someone who is not root, on the engine named in $CONTRACT.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# Root becomes a user who may use the engine's socket, as a member of the docker group may.
setup() {
	fresh_user
	needs_engine
	echo "swr.cn-south-1.myhuaweicloud.com = $LAB_REGISTRY" >>"$XDG_CONFIG_HOME/repro/images.conf"
	[ "$(id -u)" = 0 ] || return 0
	chmod 711 "$LAB_DIR" "$BATS_RUN_TMPDIR"
	chown 4242 "${DOCKER_HOST#unix://}"
	chown -R 4242:4242 "$BATS_TEST_TMPDIR"
	install -m 755 "$REPRO" ../repro
	printf '#!/bin/sh\nexec setpriv --reuid=4242 --regid=4242 --clear-groups env HOME=/nonexistent %s "$@"\n' \
		"$BATS_TEST_TMPDIR/repro" >../unprivileged
	chmod +x ../unprivileged
	REPRO=$BATS_TEST_TMPDIR/unprivileged
}

# first_command NAME REFERENCE LINE...: the README's, on the log that root gets from a plain run. Then with a package.
first_command() {
	printf '%s\n' "${@:3}" >crash.py
	docker pull --quiet "$LAB_REGISTRY/$2"
	docker run --rm --network none --pids-limit 999 -v "$PWD/crash.py:/crash.py:ro" "$LAB_REGISTRY/$2" python /crash.py &>error.txt || true
	docker rmi "$LAB_REGISTRY/$2"
	run -1 repro run crash.py --image "$1" --expect-log error.txt --quiet
	contains "$output" "reproduced: the expected symptom was seen"
	script 'import os, six' 'assert os.getuid()'
	gives not-reproduced bug.py --image "$1" --with six==1.16.0
	equals "$(cell '"\(.environment.pinned) \(.notes)"')" "true []"
	# With a closed folder on PATH, this would be a PermissionError.
	script 'import subprocess' 'subprocess.run("absent")'
	gives inconclusive bug.py --image "$1"
	because missing-command absent
}

NUMPY_ERROR=('import numpy' 'numpy.linalg.inv(numpy.zeros((2, 2)))')

@test "Paddle 2.6" {
	first_command paddle-2.6.2-cpu paddlepaddle/paddle:2.6.2 \
		'import paddle' 'paddle.to_tensor([-2**31], "int32") // paddle.to_tensor([-1], "int32")'
}

@test "Paddle 2.5" {
	first_command paddle-2.5.2-cpu paddlepaddle/paddle:2.5.2 "${NUMPY_ERROR[@]}"
}

@test "PyTorch with conda" {
	first_command pytorch-2.5-cpu pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime "${NUMPY_ERROR[@]}"
}

@test "PyTorch with the system's Python" {
	first_command pytorch-2.10-cpu pytorch/pytorch:2.10.0-cuda13.0-cudnn9-runtime "${NUMPY_ERROR[@]}"
}

@test "TensorFlow" {
	first_command tensorflow-2.18-cpu tensorflow/tensorflow:2.18.0 "${NUMPY_ERROR[@]}"
}

@test "MindSpore" {
	first_command mindspore-2.2.14-cpu mindspore/mindspore-cpu:2.2.14 "${NUMPY_ERROR[@]}"
}

@test "Paddle's GPU image, with a stand-in GPU that Podman hands over by CDI" {
	script 'print("ran")'
	if [ "$CONTRACT" != podman_5 ]; then
		gives not-reproduced bug.py --image paddle-2.6-gpu --gpus none
		return
	fi
	stand_in_driver 8.6
	jq -n --arg driver "$BATS_TEST_TMPDIR/libcuda.so.1" '{cdiVersion: "0.5.0", kind: "nvidia.com/gpu", devices: [{name: "all", containerEdits: {
		deviceNodes: [{path: "/dev/nvidia0", type: "c", major: 1, minor: 3, fileMode: 432, gid: 44}],
		mounts: [{hostPath: $driver, containerPath: "/usr/lib/libcuda.so.1", options: ["ro", "bind"]}]}}]}' >"$LAB_DIR/podman-5/cdi/gpu.json"
	gives not-reproduced bug.py --image paddle-2.6-gpu
	equals "$(cell '.stdout + .environment.gpus[0].capability')" $'ran\n8.6'
	stand_in_driver 9.0
	gives inconclusive bug.py --image paddle-2.6-gpu
	rm "$LAB_DIR/podman-5/cdi/gpu.json"
	contains "$(cell .next)" paddle-2.6-gpu-cuda12.0
}
