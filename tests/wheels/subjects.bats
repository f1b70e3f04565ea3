#!/usr/bin/env bats
# Real wheels of the projects that frameworks.conf describes with no code of their own.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

WHEELS=(--image "$PYTHON" --with jax==0.6.2 --with keras==3.10.0 --with scikit-learn==1.7.0 --with pandas==2.3.0)

@test "Keras, scikit-learn, SciPy and pandas follow the seed, and JAX takes its switch and needs its GPU" {
	script 'import os' 'os.environ["KERAS_BACKEND"] = "jax"' \
		'import keras, pandas, scipy.stats, sklearn.utils' \
		'print("keras", keras.random.normal([2]).tolist())' \
		'print("sklearn", sklearn.utils.shuffle(list(range(20))))' \
		'print("scipy", scipy.stats.norm.rvs())' \
		'print("pandas", pandas.Series(range(99)).sample(5).tolist())'
	gives not-reproduced bug.py "${WHEELS[@]}"
	local first
	first=$(cell .stdout)
	gives not-reproduced bug.py "${WHEELS[@]}"
	equals "$(cell .stdout)" "$first"
	gives not-reproduced bug.py "${WHEELS[@]}" --seed 1
	equals "$(cell .stdout | grep -Fx "$first" | xargs)" ""

	script 'import jax, os' 'print(jax.numpy.ones(4).sum(), os.environ.get("XLA_FLAGS"), end="")'
	gives not-reproduced bug.py "${WHEELS[@]}" --deterministic
	equals "$(cell .stdout)" "4.0 --xla_gpu_deterministic_ops=true"

	script 'import jax' 'jax.devices("gpu")'
	gives inconclusive bug.py "${WHEELS[@]}"
	because gpu
}
