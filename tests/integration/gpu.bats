#!/usr/bin/env bats
# GPUs, on a machine that has none: the request, the refusals, and a stand-in driver.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

last_request() {
	jq -cS 'select(.path | contains("containers/create")) | .body.HostConfig.DeviceRequests' "$REQUESTS" | tail -n 1
}

# stand_in_gpu [CAPABILITY [NODE]]: a device node and a libcuda that answers the probe, as NVIDIA's hook would provide.
stand_in_gpu() {
	stand_in_driver "${1:-8.6}"
	proxy --drop DeviceRequests --host-config "{
		\"Devices\": [{\"PathOnHost\": \"${2:-/dev/null}\", \"PathInContainer\": \"/dev/nvidia0\", \"CgroupPermissions\": \"rw\"}],
		\"Mounts\": [{\"Type\": \"bind\", \"Source\": \"$BATS_TEST_TMPDIR/libcuda.so.1\", \"Target\": \"/usr/lib/libcuda.so.1\"}]}"
}

# with_framework NAME MODULE LINE...: a local image, for CUDA 11.2, whose framework is those lines.
with_framework() {
	local folder=/usr/local/lib/python3.11/site-packages/$2
	derive "$1" library/python:3.11-slim "mkdir $folder; echo $(printf '%s\n' "${@:3}" | base64 -w0) | base64 -d >$folder/__init__.py" \
		'ENV CUDA_VERSION=11.2.2'
}

# paddle_whose_sum_is NAME EXPRESSION
paddle_whose_sum_is() {
	with_framework "$1" paddle 'class device:' '    class cuda:' '        device_count = lambda: 1' 'is_compiled_with_cuda = lambda: True' \
		'seed = lambda seed: None' 'class ones(list):' '    __mul__ = lambda self, _: self' "    def sum(self): $2"
}

@test "the GPU request is, field for field, that of docker run" {
	script pass
	repro images pull "$PYTHON"
	proxy
	local gpus ours
	for gpus in all 2 '"device=0,2"'; do
		repro run bug.py --image "$PYTHON" --gpus "$gpus" || true
		ours=$(last_request)
		contains "$ours" '[["gpu"]]'
		: >"$REQUESTS"
		docker run --rm --network none --gpus "$gpus" "$LAB_REGISTRY/library/python:3.11-slim" true || true
		equals "$ours" "$(last_request)"
	done
}

@test "with no GPU, nothing is pulled and the CPU image is offered" {
	needs_no_gpu
	script pass
	proxy
	gives inconclusive bug.py --image paddle:2.6.0-gpu-cuda11.2
	because gpu "no NVIDIA GPU"
	contains "$(cell .next)" "--image paddle-2.6-cpu"
	equals "$(cell .environment.name)" paddle:2.6.0-gpu-cuda11.2
	lacks "$(cat "$REQUESTS")" images/create
}

@test "an engine that refuses, or ignores, the request never gives a CPU run" {
	needs_no_gpu
	script 'print("ran")'
	repro images pull "$PYTHON"
	verdict inconclusive --gpus all
	because gpu "no GPU to give"
	no_sandboxes --all
	proxy --drop DeviceRequests
	verdict inconclusive --gpus all
	because gpu "0 GPUs"
	equals "$(cell .stdout)" ""
}

@test "a GPU that is there is recorded, and too few are refused" {
	script pass
	repro images pull "$PYTHON"
	stand_in_gpu
	verdict not-reproduced --gpus all
	equals "$(cell '.environment | [.gpus, .driver_cuda] | tojson')" '[[{"name":"Stand-in","capability":"8.6"}],"12.4"]'
	verdict inconclusive --gpus 2
	because gpu
}

@test "a framework that falls back to the CPU is no all-clear" {
	script 'import paddle' 'print(paddle.ones([1]))'
	repro images pull "$PADDLE"
	stand_in_gpu
	gives inconclusive bug.py --image "$PADDLE" --gpus all
	because gpu "paddle cannot use it"
}

@test "a script that wants a GPU in a CPU image is inconclusive" {
	script 'import paddle' 'paddle.set_device("gpu")'
	gives inconclusive bug.py --image "$PADDLE"
	because gpu
}

@test "an image with no kernels for the GPU is not pulled, and the one that fits is offered" {
	script pass
	proxy
	local capability image offer
	while read -r capability image offer; do
		stand_in_driver "$capability"
		gives inconclusive bug.py --image "$image"
		because gpu "no kernels for the Stand-in (compute capability $capability); nothing was pulled"
		contains "$(cell .next)" "$offer"
	done <<-END
		9.0 paddle-2.6.2-gpu use --image paddle-2.6.2-gpu-cuda12.0, the same release
		12.0 paddle-2.6.2-gpu nearest release that has one is --image paddle-3.1-gpu-cuda12.9;
		12.0 pytorch-2.6-gpu nearest release that has one is --image pytorch-2.7-gpu;
		7.0 pytorch-2.11-gpu use --image pytorch-2.11-gpu-cuda12.6, the same release
		6.1 pytorch/pytorch:2.15.0-cuda13.2-cudnn9-runtime use a build that has kernels
	END
	lacks "$(cat "$REQUESTS")" images/create
	echo 'echo "1, GPU-1, Other, 8.0, 550.54.14"' >>../bin/nvidia-smi
	gives inconclusive bug.py --image pytorch-2.15-gpu
	contains "$(cell .next)" "--gpus device=1"
	gives inconclusive bug.py --image pytorch-2.15-gpu --gpus device=1
	because pull
}

@test "with no kernels for the GPU, only that very error is reproduced" {
	script 'raise RuntimeError("CUDA error: no kernel image is available for execution on the device")'
	stand_in_gpu 9.0
	gives reproduced bug.py --image paddle-2.6-gpu --expect 'no kernel image'
	cell .stderr >../log
	gives reproduced bug.py --image paddle-2.6-gpu --expect-log ../log
	gives inconclusive bug.py --image paddle-2.6-gpu
	because gpu "CUDA 11.2 has no kernels"
	contains "$(cell .next)" "--image paddle-2.6-gpu-cuda12.0"
	gives inconclusive bug.py --image paddle-2.6-gpu --expect RuntimeError
	script 'print(float("nan"))'
	gives inconclusive bug.py --image paddle-2.6-gpu
	gives inconclusive bug.py --image paddle-2.6-gpu --expect-nan
	stand_in_driver 8.6
	gives reproduced bug.py --image paddle-2.6-gpu --expect-nan
}

@test "a kernel that was tried outranks what the CUDA version suggests" {
	script 'import paddle'
	paddle_whose_sum_is lab/compiles:1 'return 8'
	paddle_whose_sum_is lab/zeros:1 'return 0'
	paddle_whose_sum_is lab/raises:1 'raise OSError("CUDA error(209), no kernel image is available")'
	stand_in_gpu 9.0
	gives not-reproduced bug.py --image lab/compiles:1 --gpus all
	stand_in_driver 8.6
	gives inconclusive bug.py --image lab/zeros:1 --gpus all
	because gpu "no kernels"
	gives inconclusive bug.py --image lab/raises:1 --gpus all
	because gpu "no kernels"
}

@test "a missing cuDNN is named, and the catalog adds it" {
	with_framework lab/tensorflow:1 tensorflow 'import ctypes' 'class random:' '    set_seed = lambda seed: None' \
		'class config:' '    def list_physical_devices(kind):' '        try: return ctypes.CDLL("libcudnn.so.9")' '        except OSError: return []'
	stand_in_gpu
	script 'import tensorflow'
	gives inconclusive bug.py --image lab/tensorflow:1 --gpus all
	because gpu "the image lacks libcudnn.so.9"
	lacks "$(cell .next)" driver

	local info=nvidia_cudnn_cu12-9.3.0.75.dist-info
	mkdir -p ../wheels ../wheel/{nvidia/cudnn/lib,"$info"}
	cp ../libcuda.so.1 ../wheel/nvidia/cudnn/lib/libcudnn.so.9
	printf 'Metadata-Version: 2.1\nName: nvidia-cudnn-cu12\nVersion: 9.3.0.75\n' >"../wheel/$info/METADATA"
	printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' | tee "../wheel/$info/RECORD" >"../wheel/$info/WHEEL"
	: >"../wheel/$info/RECORD"
	(cd ../wheel && python3 -m zipfile -c "../wheels/${info%.dist-info}-py3-none-any.whl" ./*)
	docker tag lab/tensorflow:1 tensorflow/tensorflow:2.19.0-gpu
	PIP_NO_INDEX=1 PIP_FIND_LINKS=$BATS_TEST_TMPDIR/wheels gives not-reproduced bug.py --image tf-2.19-gpu
	docker rmi tensorflow/tensorflow:2.19.0-gpu
	contains "$(cell '.notes | join(" ")')" "the catalog adds nvidia-cudnn-cu12"
}

@test "a GPU that belongs to a group is reached by joining it, unless that is root's" {
	[ "$LAB_ENGINE" = private ] || skip "this needs root, to make a device node"
	script 'import os' 'print(os.getgroups())'
	repro images pull "$PYTHON"
	as_root mknod -m 660 ../node c 1 3
	as_root chgrp 44 ../node
	stand_in_gpu 8.6 "$BATS_TEST_TMPDIR/node"
	verdict not-reproduced --gpus all
	contains "$(cell .stdout)" 44
	as_root chgrp 0 ../node
	verdict inconclusive --gpus all
	because gpu "may not open the GPU's /dev/nvidia0"
}
