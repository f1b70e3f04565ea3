#!/usr/bin/env bats
# Whole training scripts, on real wheels. tests/integration has the Cholesky and the several modules.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a float32 among JSON metrics, in a script with Chinese names" {
	reduces np_json_metrics -i lab/numpy:1.26.4
	contains "$(cat minimal.py)" "json.dumps("
	equals "$(minimized '.cures[]')" precision
}

@test "an in-place update in PyTorch" {
	reduces torch_inplace_gate -i lab/torch:2.1.2-numpy2.0.0
	contains "$(cat minimal.py)" "weights = torch.sigmoid("
	contains "$(cat minimal.py)" "weights += "
}

@test "the last, short batch of a Paddle DataLoader" {
	reduces paddle_loader -i "$PADDLE"
	contains "$(cat minimal.py)" "paddle.reshape("
}

@test "a stride that an annealing schedule takes to zero keeps its division" {
	reduces paddle_detector -i "$PADDLE"
	contains "$(cat minimal.py)" "paddle.remainder("
	contains "$(cat minimal.py)" " // "
	[ "$(minimized .tokens)" -lt 60 ]
}

@test "a loss scale that doubles until it overflows keeps one plain loop" {
	reduces loss_scale -i lab/numpy:2.0.0
	contains "$(cat minimal.py)" " in range(16):"
	equals "$(minimized '.cures[]')" precision
	[ "$(minimized .tokens)" -lt 60 ]
}

@test "a gradient that is None keeps the backward pass that should have set it" {
	script 'import paddle' 'def attack(net, x):' '    net(x).sum().backward()' '    return x + x.grad.sign()' \
		'attack(paddle.nn.Linear(2, 2), paddle.randn([4, 2]))'
	answers 0 minimize bug.py -i "$PADDLE"
	contains "$(cat minimal.py)" ".backward()"
	lacks "$(cat minimal.py)" def
}

@test "a crash" {
	reduces lexsort_crash -i lab/numpy:2.0.0
	contains "$(cat minimal.py)" StringDType
	gives not-reproduced minimal.py -i lab/numpy:2.3.5
}

@test "a hang" {
	reduces beta_hang -i lab/numpy:1.25.0 --expect-hang --timeout 5
	gives not-reproduced minimal.py -i lab/numpy:1.26.4
}

@test "a wrong result, with a good image and with a good release" {
	reduces wrong_result -i lab/numpy:2.0.0 --good lab/numpy:1.26.4
	gives not-reproduced minimal.py -i lab/numpy:1.26.4
	reduces wrong_result -i "$PYTHON" --with numpy==2.0.0 --good numpy==1.26.4
	equals "$(cells .environment.packages.numpy)" "2.0.0 2.0.0 1.26.4"
	gives not-reproduced minimal.py -i lab/numpy:1.26.4
}

@test "2,000 lines" {
	reduces long_script -i lab/numpy:2.0.0
	contains "$(jq -r '.cells[1].failure.message' <<<"$record")" "could not be broadcast"
}

@test "samples that cannot be stacked, with the data set made a list" {
	script 'import torch' 'class Pictures(torch.utils.data.Dataset):' '    def __init__(self, sizes): self.sizes = sizes' \
		'    def __len__(self): return len(self.sizes)' \
		'    def __getitem__(self, i): return {"image": torch.rand(3, self.sizes[i], 8) - 0.5, "label": i % 2}' \
		'for batch in torch.utils.data.DataLoader(Pictures([8] * 6 + [9, 8]), batch_size=4): print(batch["image"].mean())'
	answers 0 minimize bug.py -i lab/torch:2.1.2-numpy2.0.0
	lacks "$(cat minimal.py)" class
	[ "$(minimized .tokens)" -le 75 ]
}

@test "every module of the standard library is printed as it was parsed, on the oldest and newest Python" {
	local image
	for image in lab/python:3.7 lab/python:3.14; do
		gives not-reproduced "$BATS_TEST_DIRNAME/round_trip.py" -i "$image" -e PYTHONPATH=/code \
			--mount "$LAB_SOURCE/cmd/guest/python/reducer:/code/reducer" -- 1
	done
}
