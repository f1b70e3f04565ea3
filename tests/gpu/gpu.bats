#!/usr/bin/env bats
# A real NVIDIA GPU. tests/integration/gpu.bats has what needs none.
#
#   GPU_OPTIONS  how to get PyTorch for CUDA, such as '--image NAME' for an image that is already on the
#                engine, or '--engine bwrap --with torch'. Tests that need JAX, nvcc or a C compiler skip without them
#   GPU_PYTHON   a Python of this machine with the same PyTorch, for `diagnose`
# shellcheck disable=SC2016 # $ is literal

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	nvidia-smi -L >/dev/null 2>&1 || skip "this machine has no NVIDIA GPU"
	[ -n "${GPU_OPTIONS:-}" ] || skip "GPU_OPTIONS does not say how to get PyTorch for CUDA"
	fresh_user
	read -ra where <<<"$GPU_OPTIONS"
}

# on_gpu VERDICT OPTIONS...: bug.py gives that verdict with every GPU, unless the options say otherwise.
on_gpu() {
	gives "$1" bug.py "${where[@]}" --gpus all "${@:2}"
}

# needs COMMAND...: skip unless it succeeds in the sandbox.
needs() {
	repro run "${where[@]}" --gpus none --quiet -- "$@" >/dev/null 2>&1 || skip "this fails in the sandbox: $*"
}

first_gpu() {
	nvidia-smi --query-gpu="$1" --format=csv,noheader | head -n 1
}

COUNT_GPUS=('import torch' 'print(torch.cuda.device_count(), int((torch.ones(4, device="cuda") * 2).sum()))')

@test "doctor names the GPU and its driver" {
	run repro doctor --json
	contains "$output" "$(first_gpu name)"
	contains "$output" "$(first_gpu driver_version)"
}

@test "all GPUs are granted, and recorded as the driver describes them" {
	script "${COUNT_GPUS[@]}"
	on_gpu not-reproduced
	equals "$(cell .stdout)" "$(nvidia-smi -L | grep -c ^GPU) 8"
	equals "$(cell '.environment.gpus[0] | "\(.name), \(.capability)"')" "$(first_gpu name,compute_cap)"
}

@test "one GPU is granted by count, by index and by UUID" {
	script "${COUNT_GPUS[@]}"
	local gpus requests=(1 device=0)
	# bwrap knows GPUs only by number.
	[[ $GPU_OPTIONS == *bwrap* ]] || requests+=("device=$(first_gpu uuid)")
	for gpus in "${requests[@]}"; do
		on_gpu not-reproduced --gpus "$gpus"
		equals "$(cell .stdout)" "1 8"
	done
}

@test "a GPU that is not there is inconclusive, and the script is not run" {
	script 'print("ran")'
	local gpus
	for gpus in 99 device=99 device=0,99 device=GPU-00000000-0000-0000-0000-000000000000; do
		on_gpu inconclusive --gpus "$gpus"
		because gpu
		equals "$(cell .stdout)" ""
	done
}

@test "with none granted, the GPU is out of reach, and a script that needs it is inconclusive" {
	script 'import glob, torch' 'print(glob.glob("/dev/nvidia*"), torch.cuda.is_available())' 'torch.ones(1).cuda()'
	on_gpu inconclusive --gpus none
	because gpu "needs a GPU"
	equals "$(cell .stdout)" "[] False"
}

@test "cuBLAS, cuDNN, cuFFT, cuSOLVER and CUDA graphs work, and no call is refused" {
	script 'import torch' 'x = torch.randn(64, 64, device="cuda")' \
		'torch.testing.assert_close((x @ x).cpu(), x.cpu() @ x.cpu(), atol=1e-3, rtol=1e-3)' \
		'torch.nn.Conv2d(3, 8, 3).cuda()(torch.randn(2, 3, 32, 32, device="cuda")).sum().backward()' \
		'torch.nn.LSTM(64, 8).cuda()(x)' 'torch.fft.fft(x), torch.linalg.svd(x)' 'graph = torch.cuda.CUDAGraph()' \
		'with torch.cuda.graph(graph): y = x + 1' 'graph.replay()' 'print(torch.backends.cudnn.is_acceptable(x), bool((y == x + 1).all()))'
	on_gpu not-reproduced
	equals "$(cell .stdout)" "True True"
	lacks "$(cell '.notes | join(" ")')" blocked
}

@test "an ordinary error after work on the GPU is reproduced" {
	script 'import torch' 'x = torch.randn(8, 8, device="cuda")' '(x @ x).sum().item()' 'x @ torch.ones(3, device="cuda")'
	on_gpu reproduced
}

@test "NCCL works, and an error after it is reproduced" {
	script 'import torch, torch.distributed as dist' 'torch.cuda.set_device(0)' \
		'dist.init_process_group("nccl", init_method="tcp://localhost:29500", rank=0, world_size=1)' \
		'x = torch.ones(4, device="cuda")' 'dist.all_reduce(x)' 'total = int(x.sum())' 'dist.destroy_process_group()' 'raise ValueError(total)'
	on_gpu reproduced
	equals "$(cell .failure.summary)" "ValueError: 4"
}

@test "torch.compile builds and runs a Triton kernel, and an error after it is reproduced" {
	needs cc --version
	script 'import torch' 'f = torch.compile(lambda x: (x.sin() ** 2 + x.cos() ** 2).sum())' \
		'raise ValueError(round(float(f(torch.randn(100, device="cuda")))))'
	on_gpu reproduced
	equals "$(cell .failure.summary)" "ValueError: 100"
}

@test "a loader's workers pin memory, and a spawned process shares a tensor on the GPU" {
	script 'import torch' 'def double(x): x *= 2; torch.cuda.synchronize()' 'if __name__ == "__main__":' \
		'    total = torch.zeros(1, device="cuda")' \
		'    for batch in torch.utils.data.DataLoader(torch.ones(64, 1024), 8, num_workers=4, pin_memory=True):' \
		'        assert batch.is_pinned()' '        total += batch.cuda(non_blocking=True).mean()' \
		'    child = torch.multiprocessing.get_context("spawn").Process(target=double, args=[total])' \
		'    child.start(); child.join()' '    raise ValueError(int(total))'
	on_gpu reproduced
	equals "$(cell .failure.summary)" "ValueError: 16"
}

@test "expandable segments and the profiler work" {
	script 'import torch' 'with torch.profiler.profile() as profile:' '    total = int(torch.ones(2 ** 24, device="cuda").sum())' \
		'raise ValueError(total, any(event.device_type.name == "CUDA" for event in profile.events()))'
	on_gpu reproduced -e PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
	equals "$(cell .failure.summary)" "ValueError: (16777216, True)"
}

@test "JAX runs on the GPU, and an error after it is reproduced" {
	needs python -c 'import jax'
	script 'import jax' 'x = jax.jit(lambda x: (x @ x).sum())(jax.numpy.ones((2, 2)))' 'raise ValueError(x.device.platform, int(x))'
	on_gpu reproduced -e XLA_PYTHON_CLIENT_PREALLOCATE=false
	equals "$(cell .failure.summary)" "ValueError: ('gpu', 8)"
}

@test "JAX that asks for a GPU with none granted, or for too much of one, is inconclusive" {
	needs python -c 'import jax'
	script 'import jax' 'jax.devices("gpu")'
	on_gpu inconclusive --gpus none
	because gpu
	script 'import jax' 'jax.numpy.ones((2 ** 19, 2 ** 19)).block_until_ready()'
	on_gpu inconclusive -e XLA_PYTHON_CLIENT_PREALLOCATE=false
	because gpu "out of memory"
}

@test "the same seed gives the same values on the GPU, and another seed others" {
	script 'import torch' 'print(torch.randn(3, device="cuda").tolist())'
	on_gpu not-reproduced --seed 1
	local first
	first=$(cell .stdout)
	on_gpu not-reproduced --seed 2
	lacks "$(cell .stdout)" "$first"
	sed -i '1a torch.manual_seed(1)' bug.py
	on_gpu not-reproduced --seed none
	equals "$(cell .stdout)" "$first"
}

@test "--deterministic makes sums by atomics repeat, and lets cuBLAS run" {
	script 'import torch' 'x = torch.randn(2 ** 20, device="cuda")' 'index = torch.zeros(2 ** 20, dtype=torch.long, device="cuda")' \
		'x.view(1024, 1024) @ x.view(1024, 1024)' \
		'assert len({float(torch.zeros(1, device="cuda").index_add(0, index, x)) for _ in range(20)}) == 1'
	on_gpu reproduced
	on_gpu not-reproduced --deterministic
}

@test "warm trials use the GPU, and agree with a plain run" {
	script 'import torch' 'print([seed for seed in range(8) if torch.manual_seed(seed) and torch.rand(1, device="cuda") < 0.5])'
	on_gpu not-reproduced
	local expected
	expected=$(cell .stdout | jq -c .)
	script 'import torch' 'assert torch.rand(1, device="cuda") >= 0.5'
	on_gpu reproduced --seeds 0..7
	equals "$(cell '.failing_seeds | tojson')" "$expected"
	[ "$(cell .warm_runs)" -gt 0 ]
}

@test "trials do not break when a module opens the GPU as it is imported" {
	printf '%s\n' 'import torch' 'torch.cuda.init()' >opens_gpu.py
	script 'import opens_gpu, torch' 'torch.ones(1, device="cuda")'
	on_gpu not-reproduced --seeds 0..3
}

@test "a matrix tells the CPU from the GPU" {
	script 'import torch' 'assert not torch.cuda.is_available(), int(torch.ones(2).cuda().sum())'
	answers 1 matrix bug.py "${where[@]}" --vary device=cpu,gpu
	equals "$(cells .verdict)" "not-reproduced reproduced"
}

@test "a device-side assert is reproduced, and matches its own log" {
	script 'import torch' 'torch.ones(3, device="cuda")[torch.tensor([7], device="cuda")].sum().item()'
	on_gpu reproduced
	contains "$(cell .failure.summary)" "device-side assert"
	cell .stderr >../log
	on_gpu reproduced --expect-log ../log
}

@test "running out of the GPU's memory is inconclusive, unless it is expected" {
	script 'import torch' 'torch.empty(2 ** 40, dtype=torch.uint8, device="cuda")'
	on_gpu inconclusive
	because gpu "out of memory"
	on_gpu reproduced --expect 'ut of memory'
}

@test "the GPU's memory does not count against --memory, and pinned memory does" {
	script 'import torch' 'torch.ones(6 * 2 ** 30, dtype=torch.uint8, device="cuda").max().item()'
	on_gpu not-reproduced --memory 4G
	script 'import time, torch' 'x = torch.ones(6 * 2 ** 30, dtype=torch.uint8, pin_memory=True)' 'time.sleep(1)'
	on_gpu inconclusive --memory 4G
	because memory
}

@test "a kernel built only for another architecture is inconclusive, unless that is expected" {
	needs nvcc --version
	local other=75
	[[ $(first_gpu compute_cap) != 7.* ]] || other=80
	printf '%s\n' '#include <cstdio>' '__global__ void nothing() {}' 'int main() { nothing<<<1, 1>>>(); cudaError_t error = cudaGetLastError();' \
		'if (error) fprintf(stderr, "%s\n", cudaGetErrorString(error)); return error != cudaSuccess; }' >kernel.cu
	echo 'nvcc -gencode "arch=compute_$1,code=sm_$1" kernel.cu && ./a.out' >build.sh
	gives not-reproduced build.sh "${where[@]}" --gpus all -- "$(first_gpu compute_cap | tr -d .)"
	gives inconclusive build.sh "${where[@]}" --gpus all -- "$other"
	because gpu "no kernels"
	gives reproduced build.sh "${where[@]}" --gpus all --expect 'no kernel image' -- "$other"
}

@test "a script that is killed at the timeout while it uses the GPU is a hang" {
	script 'import torch' 'x = torch.ones(8, device="cuda")' 'while True: x.sum().item()'
	on_gpu reproduced --expect-hang --timeout 30
}

@test "diagnose clears the machine of a failure that needs the GPU" {
	[ -n "${GPU_PYTHON:-}" ] || skip "GPU_PYTHON names no Python of this machine with PyTorch"
	script 'import torch' 'device = "cuda" if torch.cuda.is_available() else "cpu"' 'torch.ones(2, device=device).numpy()'
	answers 0 diagnose bug.py --python "$GPU_PYTHON" "${where[@]}" --gpus all
	equals "$(recorded .finding.id)" cleared
}

@test "minimize keeps the GPU in a failure that needs it" {
	script 'import torch' 'model = torch.nn.Linear(4, 2).cuda()' 'unused = torch.zeros(3)' 'print(unused)' 'model(torch.ones(3, 4))'
	answers 0 minimize bug.py "${where[@]}" --gpus all --budget 45
	contains "$(minimized .script)" cuda
	lacks "$(minimized .script)" unused
}
