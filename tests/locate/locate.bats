#!/usr/bin/env bats
# `repro compare` on each framework: faults that are planted in it, and differences between its releases.

# shellcheck source=tests/locate/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "NumPy: each fault is found on its line" {
	locates_each with_numpy.py -i lab/numpy:2.0.0
}

@test "NumPy: another order of summing, another solver and a wider type are rounding" {
	local change
	for change in order solver wider; do
		with_fault rounding "harmless-$change" with_numpy.py -i lab/numpy:2.0.0
	done
}

@test "NumPy: the order within a partition is carried, and a wrong partition is not" {
	mkdir site-packages
	printf '%s\n' 'import numpy, os' 'def argpartition(values, kth):' '    order = numpy.argsort(values)' \
		'    end = kth + int(os.environ.get("PAST", -kth))' '    return numpy.r_[order[:end][::-1], order[end:]]' >site-packages/planted.py
	script 'import numpy, planted' 'print(planted.argpartition(numpy.arange(9.0) * 7 % 9, 4)[:4].sum())'
	finds same bug.py -i lab/numpy:2.0.0 -e PYTHONPATH=/workspace/site-packages --vary PAST=,0
	equals "$(compared '.compared.carried[].id')" order
	finds diverges bug.py -i lab/numpy:2.0.0 -e PYTHONPATH=/workspace/site-packages --vary PAST=,2
}

@test "PyTorch: a gradient that has all but cancelled is rounding" {
	script 'import torch' 'torch.manual_seed(0)' 'labels = torch.randint(5, (64,))' \
		'fit = torch.log(torch.nn.functional.one_hot(labels, 5) * 0.9 + 0.02)' \
		'scores = (fit + torch.randn(64, 5) * 1e-3).requires_grad_()' \
		'torch.nn.functional.cross_entropy(scores, labels, label_smoothing=0.1).backward()'
	finds rounding bug.py -i "$PYTHON" --with torch==2.6.0 --with numpy==1.26.4 --vary ATEN_CPU_CAPABILITY=default,avx2
}

@test "PyTorch: each fault is found on its line" {
	locates_each with_torch.py -i "$PYTHON" --with torch==2.6.0 --with numpy==1.26.4
}

@test "PyTorch: other kernels, masks and shuffles raise no alarm" {
	local torch=(with_torch.py -i "$PYTHON" --with torch==2.6.0 --with numpy==1.26.4)
	with_fault rounding harmless-torch-linear "${torch[@]}"
	with_fault same harmless-torch-dropout "${torch[@]}"
	with_fault same harmless-torch-shuffle "${torch[@]}"
}

@test "Paddle: each fault is found on its line, and rounding is none" {
	locates_each with_paddle.py -i "$PADDLE"
	with_fault rounding harmless-paddle-tanh with_paddle.py -i "$PADDLE"
}

@test "Paddle: a norm that changed its meaning comes out in under 50 tokens" {
	script 'import paddle' 'scores = paddle.nn.Linear(6, 5)(paddle.randn([12, 6]))' \
		'print(float(scores.max() / paddle.linalg.norm(scores.detach(), p=2, axis=[0, 1])))'
	finds diverges bug.py -i "$PYTHON" --across paddlepaddle==2.6.2 --across paddlepaddle==3.0.0 -o minimal.py
	equals "$(compared .divergence.operation)" paddle.linalg.norm
	[ "$(compared .reproduction.tokens)" -lt 50 ]
}

@test "JAX: each fault is found on its line, and rounding or another generator is none" {
	local jax=(with_jax.py -i "$PYTHON" --with jax==0.4.35 --with jaxlib==0.4.35)
	locates_each "${jax[@]}"
	with_fault rounding harmless-jax-tanh "${jax[@]}"
	with_fault same harmless-jax-generator "${jax[@]}"
}

@test "TensorFlow: each fault is found on its line, and rounding is none" {
	local tensorflow=(with_tensorflow.py -i "$PYTHON" --with tensorflow-cpu==2.19.0)
	locates_each "${tensorflow[@]}"
	with_fault rounding harmless-tensorflow-tanh "${tensorflow[@]}"
}

@test "MindSpore: each fault is found on its line, and rounding is none" {
	local mindspore=(with_mindspore.py -i "$PYTHON" --with mindspore==2.7.0 --with numpy==1.26.4)
	locates_each "${mindspore[@]}"
	with_fault rounding harmless-mindspore-tanh "${mindspore[@]}"
}

@test "MindSpore: graph mode keeps a random number that PyNative draws anew" {
	script 'import mindspore as ms, numpy as np' 'class Jitter(ms.nn.Cell):' '    def construct(self, x):' \
		'        return x * ms.Tensor(np.random.uniform(1, 2, 4).astype("float32"))' \
		'jitter = Jitter()' 'for _ in range(3):' '    print(jitter(ms.ops.ones(4)).asnumpy())'
	finds diverges bug.py -i "$PYTHON" --with mindspore==2.7.0 --with numpy==1.26.4 --vary mode=graph,pynative
	equals "$(compared '.divergence | "\(.line) \(.occurrence)"')" "4 2"
}
