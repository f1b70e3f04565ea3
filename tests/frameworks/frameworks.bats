#!/usr/bin/env bats
# Each framework's real wheel: seeding, and its own way of failing.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# seeds_like IMAGE IMPORT SEED-CALL DRAW: the injected seed gives what the explicit call does, warm too.
seeds_like() {
	script "import random, numpy, $2" "print($4, numpy.random.rand(), random.random())"
	gives not-reproduced bug.py --image "$1"
	local injected
	injected=$(cell .stdout)
	script "import random, numpy, $2" "$3(1024); numpy.random.seed(1024); random.seed(1024)" \
		"print($4, numpy.random.rand(), random.random())"
	gives not-reproduced bug.py --image "$1" --seed none
	equals "$injected" "$(cell .stdout)"
	script "import $2" "assert int(1e6 * numpy_sum($4)) % 2"
	sed -i '1a from numpy import sum as numpy_sum' bug.py
	gives reproduced bug.py --image "$1" --seeds 0..5 --cold
	local cold
	cold=$(cell '.failing_seeds | tojson')
	gives reproduced bug.py --image "$1" --seeds 0..5 --deterministic
	equals "$(cell '.failing_seeds | tojson')" "$cold"
	echo "# $2: $(cell '"\(.warm_runs) of 6 warm; \(.notes)"')" >&3
	lacks "$(cell '.notes | join(";")')" "could not"
}

# matches_own_log IMAGE: what plain Python prints for bug.py is reproduced by bug.py.
matches_own_log() {
	docker run --rm --network none -v "$PWD:/elsewhere:ro" "$LAB_REGISTRY/$1" \
		bash -c 'python /elsewhere/bug.py; exit' >../log.txt 2>&1 || true
	gives reproduced bug.py --image "$1" --expect-log ../log.txt
}

@test "Paddle 3" {
	seeds_like paddle-3.3-cpu paddle paddle.seed 'paddle.rand([3]).tolist()'
	script 'import paddle' 'paddle.matmul(paddle.ones([2, 3]), paddle.ones([4, 5]))'
	matches_own_log paddlepaddle/paddle:3.3.0
	gives reproduced bug.py --image paddle-3.3-cpu --expect-log ../log.txt -e FLAGS_call_stack_level=2
}

@test "PyTorch" {
	seeds_like lab/torch:2.6.0 torch torch.manual_seed 'torch.rand(3).tolist()'
	equals "$(cell .environment.cuda)" 12.4
	varying_lines --image lab/torch:2.6.0
	equals "$varying $(cell .stdout | grep -c .)" " 26"
	script 'import torch' 'assert torch.are_deterministic_algorithms_enabled()'
	gives not-reproduced bug.py --image lab/torch:2.6.0 --deterministic
	script 'import torch' 'class Data(list):' '    def __getitem__(self, i): return torch.ones(2) @ torch.ones(3)' \
		'next(iter(torch.utils.data.DataLoader(Data([1, 2]), num_workers=2)))'
	matches_own_log lab/torch:2.6.0
	sed -i 's/num_workers=2/num_workers=0/' bug.py
	gives reproduced bug.py --image lab/torch:2.6.0 --expect-log ../log.txt
	script 'import torch' 'torch.ones(1).cuda()'
	gives inconclusive bug.py --image lab/torch:2.6.0
	because gpu
}

@test "MindSpore" {
	seeds_like lab/mindspore:2.7.1 mindspore mindspore.set_seed 'mindspore.nn.Dense(2, 2).weight.asnumpy().tolist()'
	script 'import numpy' 'numpy.random.seed(0)' 'import mindspore' 'print(numpy.random.rand())'
	gives not-reproduced bug.py --image lab/mindspore:2.7.1
	equals "$(cell .stdout)" 0.5488135039273248
	script 'import mindspore as ms' '@ms.jit' 'def net(a, b):' '    return ms.ops.matmul(a, b)  # needle' \
		'net(ms.ops.ones((2, 3)), ms.ops.ones((4, 5)))'
	matches_own_log lab/mindspore:2.7.1
	gives different-failure bug.py --image lab/mindspore:2.7.1 --expect needle
	script 'import mindspore as ms' 'ms.set_context(mode=ms.GRAPH_MODE)' 'print(ms.get_context("mode"), end="")'
	answers 0 matrix bug.py --image lab/mindspore:2.7.1 --vary mode=graph,pynative
	equals "$(cells .stdout)" "0 1"
}

@test "TensorFlow" {
	seeds_like tensorflow-2.19-cpu tensorflow tensorflow.random.set_seed 'tensorflow.random.uniform([3]).numpy().tolist()'
	script 'import tensorflow as tf' 'tf.matmul(tf.ones([2, 3]), tf.ones([4, 5]))'
	matches_own_log tensorflow/tensorflow:2.19.0
}

@test "a traced trial works beside torch.compile, and takes a compiled line for one that ran" {
	script 'import torch' 'def inner(x):' '    return x.sin() + 1' '@torch.compile(backend="aot_eager", fullgraph=True)' \
		'def outer(x):' '    return inner(x) * 2' 'try:' '    print(outer(torch.ones(2)))' 'except Exception:' '    pass'
	printf '%s\n' 'Traceback (most recent call last):' '  File "bug.py", line 3, in inner' '    return x.sin() + 1' 'RuntimeError: no' >../log
	gives not-reproduced bug.py --image lab/torch:2.6.0 --expect-log ../log
	equals "$(recorded .trials)" 2
	sed -i 's/x.sin() + 1/x @ torch.ones(3)/' bug.py
	gives inconclusive bug.py --image lab/torch:2.6.0
	because ambiguous "caught an error"
}
