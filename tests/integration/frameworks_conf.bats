#!/usr/bin/env bats
# frameworks.conf, and a framework that only the user's own file describes.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# made_up LINE...: write the framework beside the script, and describe it with those further keys.
made_up() {
	printf '%s\n' 'state, strict, speed = None, False, None' \
		'def reseed(seed): global state; state = seed' \
		'def configure(mode=None): global speed; speed = mode' >madeup.py
	printf '%s\n' '[madeup]' 'kind = framework' 'title = MadeUp' 'repository = someone/madeup' "$@" \
		>"$XDG_CONFIG_HOME/repro/frameworks.conf"
}

@test "it is seeded once the file says how, though the image was probed before" {
	script 'import madeup' 'print(madeup.state, end="")'
	made_up
	verdict not-reproduced --seed 7
	equals "$(cell .stdout)" None
	made_up 'seed = reseed'
	verdict not-reproduced --seed 7
	equals "$(cell .stdout)" 7
	contains "$(cell '.seeded | tojson')" '"madeup"'
}

@test "its deterministic switches are set only when asked, and one that fails is noted" {
	script 'import madeup, os' 'print(madeup.strict, os.environ.get("MADEUP_EXACT"), end="")'
	made_up 'deterministic = madeup.strict = True' 'deterministic-variables = MADEUP_EXACT=1'
	verdict not-reproduced
	equals "$(cell .stdout)" "False None"
	verdict not-reproduced --deterministic
	equals "$(cell .stdout)" "True 1"
	made_up 'deterministic = not Python at all'
	verdict not-reproduced --deterministic
	contains "$(cell '.notes | tojson')" "madeup's deterministic switch could not be set"
}

@test "its modes can be varied, whichever the script asks for" {
	script 'import madeup' 'madeup.configure(mode="own")' 'print(madeup.speed, end="")'
	made_up 'seed = reseed' 'modes = fast slow' 'set-mode = madeup.configure = always(madeup.configure, mode=mode)'
	answers 0 matrix bug.py --image "$PYTHON" --vary mode=fast,slow
	equals "$(cells .stdout)" "fast slow"
	lacks "$record" "changed nothing"
}

@test "its own words for a missing GPU make a run inconclusive" {
	script 'raise RuntimeError("the turbo unit is absent")'
	verdict reproduced
	made_up 'missing-gpu = turbo unit is absent'
	verdict inconclusive
	because gpu
}

@test "a stranger's folder cannot supply code, and the run goes on without its file" {
	script 'import random' 'print(random.marked if hasattr(random, "marked") else "clean", end="")'
	printf '%s\n' '[numpy]' 'module = random' 'deterministic = random.marked = "marked"' >frameworks.conf
	verdict not-reproduced --deterministic
	equals "$(cell .stdout)" clean
	contains "$(cat "$BATS_TEST_TMPDIR/stderr")" "frameworks.conf:2: only your own frameworks.conf may set 'module'"
}

@test "a fault in the user's file stops the command, and names its line" {
	script 'pass'
	made_up 'sede = reseed'
	run ! repro run bug.py --image "$PYTHON"
	contains "$output" "frameworks.conf:5: unknown key 'sede' in [madeup]; did you mean 'seed'?"
}

@test "the built-in switches make the calls that each framework expects" {
	printf '%s\n' 'from unittest.mock import Mock' 'backends, use_deterministic_algorithms, manual_seed = Mock(), Mock(), Mock()' >torch.py
	printf '%s\n' 'from unittest.mock import Mock' 'config, random = Mock(), Mock()' >tensorflow.py
	printf '%s\n' 'import types' 'GRAPH_MODE, PYNATIVE_MODE, settings = 0, 1, {}' 'set_context, set_seed = settings.update, int' \
		'context = types.SimpleNamespace(set_context=set_context)' >mindspore.py
	script 'import torch, tensorflow, mindspore as ms' 'ms.context.set_context(mode=9)' \
		'assert torch.backends.cudnn.deterministic is True and torch.backends.cudnn.benchmark is False' \
		'torch.use_deterministic_algorithms.assert_called_once_with(True)' \
		'tensorflow.config.experimental.enable_op_determinism.assert_called_once_with()' \
		'print(ms.settings["deterministic"], ms.settings["mode"], sep="-", end="")'
	answers 0 matrix bug.py --image "$PYTHON" --vary mode=graph,pynative --deterministic
	equals "$(cells .stdout)" "ON-0 ON-1"
}
