#!/usr/bin/env bats
# --vary mode=eager,compiled on each framework's real compiler.

# shellcheck source=tests/locate/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

MODES=(--vary "mode=eager,compiled")
TORCH=(-i "$PYTHON" --with torch==2.6.0 --with numpy==1.26.4 --system g++ --timeout 10m)

# keeps_a_global IMPORT DECORATOR TANH ONES OPTIONS...: a compiler reads a global once, and eager code each time.
keeps_a_global() {
	local start=("$1" 'scale = 1.0' "@$2" 'def step(x):' "    return $3(x) * scale")
	script "${start[@]}" 'for scale in (2.0, 3.0):' "    print(step($4))"
	finds diverges bug.py "${MODES[@]}" "${@:5}"
	equals "$(compared '.divergence | "\(.line) \(.occurrence) \(.compiled)"')" "7 2 true"
	script "${start[@]}" "print(step($4))"
	repro compare bug.py "${MODES[@]}" "${@:5}"
}

@test "PyTorch: each stage of the compiler is named" {
	local stage
	for stage in Dynamo AOTAutograd Inductor "dynamic shapes"; do
		finds diverges "$PROGRAMS/torch_stages.py" "${MODES[@]}" "${TORCH[@]}" -- "$stage"
		equals "$(compared .stage.name)" "$stage"
	done
}

@test "PyTorch: a sound compiler raises no alarm" {
	repro compare "$PROGRAMS/torch_stages.py" "${MODES[@]}" "${TORCH[@]}" -- none
}

@test "Paddle: to_static is turned off" {
	keeps_a_global 'import paddle' 'paddle.jit.to_static(full_graph=True)' paddle.tanh 'paddle.ones([3])' -i "$PADDLE"
}

@test "JAX: jit is turned off, and the function is narrowed down" {
	local jax=(-i "$PYTHON" --with jax==0.4.35 --with jaxlib==0.4.35)
	keeps_a_global 'import jax' jax.jit jax.numpy.tanh 'jax.numpy.ones(3)' "${jax[@]}"
	script 'import jax, jax.numpy as jnp' '@jax.jit' 'def step(x):' '    waves = jnp.cos(x).sum()' \
		'    return waves + x * scale' 'for scale in (2.0, 3.0):' '    print(step(jnp.ones(3)))'
	finds diverges bug.py "${MODES[@]}" "${jax[@]}" -o minimal.py
	contains "$(cat minimal.py)" scale
	lacks "$(cat minimal.py)" cos
}

@test "TensorFlow: tf.function is turned off" {
	keeps_a_global 'import tensorflow as tf' tf.function tf.tanh 'tf.ones([3])' -i "$PYTHON" --with tensorflow-cpu==2.19.0
}

@test "MindSpore: jit is turned off" {
	keeps_a_global 'import mindspore as ms' ms.jit ms.ops.tanh 'ms.ops.ones(3)' -i "$PYTHON" --with mindspore==2.7.0 --with numpy==1.26.4
}
