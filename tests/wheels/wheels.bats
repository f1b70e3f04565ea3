#!/usr/bin/env bats
# Real wheels from the package index, through --with alone.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

CASES=$LAB_SOURCE/tests/cases

# twice OPTIONS...: bug.py prints the same numbers in two runs, and others under another seed.
twice() {
	gives not-reproduced bug.py "$@"
	local first
	first=$(cell .stdout)
	gives not-reproduced bug.py "$@"
	equals "$(cell .stdout)" "$first"
	gives not-reproduced bug.py "$@" --seed 1
	lacks "$(cell .stdout)" "$first"
}

@test "Paddle, by its catalog name and with no Docker" {
	needs_bwrap
	script 'import paddle' 'print(paddle.nn.Linear(2, 2)(paddle.rand([1, 2])).tolist())'
	twice --image paddle-2.6-cpu --engine bwrap
	equals "$(cell '.environment.packages | .paddlepaddle[:4] + .numpy[:2]')" 2.6.1.
}

@test "MindSpore" {
	script 'import mindspore' 'print(mindspore.nn.Dense(2, 2).weight.asnumpy().tolist())'
	twice --with mindspore==2.7.1
}

@test "Gym, and its conflict with NumPy 2" {
	local gym=(--with gym==0.26.1) case=$CASES/gym-bool8-numpy2
	script 'import gym' 'print(gym.make("CartPole-v1").reset()[0].tolist())'
	twice "${gym[@]}" --with numpy==1.26.4
	gives not-reproduced "$case/repro.py" --expect-log "$case/error.txt" "${gym[@]}" --with numpy==1.26.4
	gives reproduced "$case/repro.py" --expect-log "$case/error.txt" "${gym[@]}" --with numpy==2.0.0
}

@test "PyTorch with no Docker has every source of variation fixed, but for the order of threads" {
	needs_bwrap
	varying_lines --engine bwrap --with torch==1.13.1 --with numpy==1.26.4
	equals "$varying $(cell .stdout | grep -c .)" " 26"
}

@test "PyTorch, and its conflict with NumPy 2" {
	local case=$CASES/torch-numpy2-conflict
	script 'import torch' 'print(torch.nn.Linear(2, 2)(torch.rand(1, 2)).tolist())'
	twice --with torch==2.1.2 --with numpy==1.26.4
	gives not-reproduced "$case/repro.py" --expect-log "$case/error.txt" --with torch==2.1.2 --with numpy==1.26.4
	gives reproduced "$case/repro.py" --expect-log "$case/error.txt" --with torch==2.1.2 --with numpy==2.0.0
}
