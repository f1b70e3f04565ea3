#!/usr/bin/env bats
# The origin of a NaN on each framework: the programs of nan.txt.

# shellcheck source=tests/locate/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "Python and NumPy: each NaN is traced to its line" {
	traces 'python|numpy' -i lab/numpy:2.0.0
}

@test "pandas: each NaN is traced to its line" {
	traces pandas -i "$PYTHON" --with pandas==2.2.3
}

@test "PyTorch: each NaN is traced to its line, and a skipped step or a masked NaN is none" {
	traces torch -i "$PYTHON" --with torch==2.6.0 --with numpy==1.26.4
}

@test "Paddle: each NaN is traced to its line" {
	traces paddle -i "$PADDLE"
}

@test "JAX: each NaN is traced to its line" {
	traces jax -i "$PYTHON" --with jax==0.4.35 --with jaxlib==0.4.35
}

@test "TensorFlow: each NaN is traced to its line, and one that is only data is none" {
	traces tensorflow -i "$PYTHON" --with tensorflow-cpu==2.19.0
}

@test "MindSpore: each NaN is traced to its line" {
	traces mindspore -i "$PYTHON" --with mindspore==2.7.0 --with numpy==1.26.4
}
