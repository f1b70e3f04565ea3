#!/usr/bin/env bats
# GPUs, on a machine that has none: the request, the refusals, and a stand-in driver.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

last_request() {
	jq -cS 'select(.path | contains("containers/create")) | .body.HostConfig.DeviceRequests' "$REQUESTS" | tail -n 1
}

# A device node and a libcuda that answers the probe, as NVIDIA's hook would provide.
stand_in_gpu() {
	cc -shared -fPIC -o ../libcuda.so.1 "$LAB_SOURCE/tests/lab/libcuda.c"
	proxy --drop DeviceRequests --host-config "{
		\"Devices\": [{\"PathOnHost\": \"/dev/null\", \"PathInContainer\": \"/dev/nvidia0\", \"CgroupPermissions\": \"rw\"}],
		\"Mounts\": [{\"Type\": \"bind\", \"Source\": \"$BATS_TEST_TMPDIR/libcuda.so.1\", \"Target\": \"/usr/lib/libcuda.so.1\"}]}"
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
