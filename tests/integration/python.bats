#!/usr/bin/env bats
# The injected Python: seeds, and leaving everything else as it is.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

PYTHONS=(lab/python:3.7 library/python:3.11-slim lab/python:3.14)

# same_as_plain IMAGE: bug.py prints the same under repro as under plain `python`.
same_as_plain() {
	record=$(repro run bug.py --image "$1" --json --quiet -- one 'two words') || true
	# Docker does not keep the order between the two streams.
	docker run --rm --network none -v "$PWD:/workspace:ro" -w /workspace -e PYTHONUNBUFFERED=1 \
		"$LAB_REGISTRY/$1" python bug.py one 'two words' >../stdout 2>../stderr || true
	equals "$(cell '.stdout + .stderr')" "$(cat ../stdout ../stderr)"
}

@test "a catalog name runs real Paddle with the numbers of an explicit seed, twice" {
	script 'import random, numpy, paddle' \
		'def draw(): print(paddle.rand([3]).tolist(), numpy.random.rand(), random.random(), hash("x"))' \
		'draw()' 'paddle.seed(1024); numpy.random.seed(1024); random.seed(1024)' 'draw()'
	gives not-reproduced bug.py --image "$PADDLE"
	local first
	first=$(cell .stdout)
	equals "$(uniq <<<"$first" | wc -l)" 1
	equals "$(cell '.environment.packages.paddlepaddle + " " + (.seeded | sort | join(","))')" "2.6.2 numpy.random,paddle,random"
	gives not-reproduced bug.py --image "$PADDLE"
	equals "$(cell .stdout)" "$first"
	gives not-reproduced bug.py --image "$PADDLE" --seed 7
	lacks "$(cell .stdout | head -n 1)" "${first:0:12}"
}

@test "the seed reaches the oldest and newest Python, and NumPy's lazy random module" {
	local image
	script 'import random' 'print(random.random())'
	for image in "${PYTHONS[@]}"; do
		gives not-reproduced bug.py --image "$image" --seed 1
		equals "$(cell .stdout)" 0.13436424411240122
	done
	script 'import numpy' 'print(numpy.random.rand())'
	for image in lab/python:3.7 lab/numpy:2.0.0; do
		gives not-reproduced bug.py --image "$image" --seed 0
		equals "$(cell .stdout)" 0.5488135039273248
	done
}

@test "a later import leaves the script's own seed alone" {
	script 'import numpy' 'numpy.random.seed(0)' 'import paddle' 'print(numpy.random.rand())'
	same_as_plain paddlepaddle/paddle:2.6.2
}

@test "forked children draw differently from each other, and the same in each run" {
	script 'import os, random' 'for _ in range(2):' '    if not os.fork(): print(random.random()); os._exit(0)' '    os.wait()'
	verdict not-reproduced
	local first
	first=$(cell .stdout)
	equals "$(uniq <<<"$first" | wc -l)" 2
	verdict not-reproduced
	equals "$(cell .stdout)" "$first"
}

@test "--seed none seeds nothing" {
	script 'import random' 'print(random.random(), hash("x"))'
	verdict not-reproduced --seed none
	local first
	first=$(cell .stdout)
	verdict not-reproduced --seed none
	lacks "$(cell .stdout)" "${first% *}"
	lacks "$(cell .stdout)" "${first#* }"
	equals "$(cell .seed)" null
}

@test "a seed that cannot reach Python is reported" {
	gives not-reproduced --image "$PYTHON" -- python -I -c 'import random'
	contains "$(cell '.notes[0]')" "the seed reached no library"
}

@test "names, paths, spawn and tracebacks are as under plain python" {
	cat >bug.py <<-'END'
		import multiprocessing, random, sys

		def child():
		    print("child", __name__, sys.argv)

		if __name__ == "__main__":
		    print(__file__, __spec__, sys.argv, sys.path, sys.flags, sorted(globals()))
		    print(type(random.__spec__), type(random.__loader__))
		    worker = multiprocessing.get_context("spawn").Process(target=child)
		    worker.start()
		    worker.join()
		    random.randrange(0)
	END
	local image
	for image in "${PYTHONS[@]}"; do
		same_as_plain "$image"
	done
}

@test "an error inside a seeded import has no frames of ours" {
	echo 'import warnings; warnings.warn("old", stacklevel=2); raise RuntimeError("broken")' >torch.py
	script 'import torch'
	local image
	for image in "${PYTHONS[@]}"; do
		same_as_plain "$image"
	done
}

@test "the script's folder can still shadow the standard library" {
	local name
	for name in random traceback token typing json; do echo "print('own $name')" >"$name.py"; done
	script 'import random, json, typing' 'raise KeyError(1)'
	same_as_plain library/python:3.11-slim
	equals "$(cell .failure.summary)" "KeyError: 1"
}

@test "modules beside the script are repaired, and a guess at an encoding is no evidence" {
	mkdir own
	echo 'word = "损失"' | iconv -t GBK >own/__init__.py
	echo 'word = "Привет"' | iconv -t CP1251 >russian.py
	script 'import own' 'assert len(own.word) != 2'
	verdict reproduced
	equals "$(cell .failure.type)" AssertionError
	script 'import russian' 'assert len(russian.word) == 6'
	verdict inconclusive --expect AssertionError
	contains "$record" "the encoding of 'russian.py' is unknown"
}

@test "a script saved as GBK, UTF-16 or with a BOM and CRLF runs like a clean one" {
	local encoding
	for encoding in GBK UTF-16; do
		printf '# 训练\r\nprint("损失")\r\n' | iconv -t "$encoding" >bug.py
		verdict reproduced --expect 损失 --expect-exit 0
		contains "$(jq -r '.case.repairs[0]' <<<"$record")" "to UTF-8"
	done
	printf '\xef\xbb\xbfprint("损失")\r\n' >bug.py
	verdict reproduced --expect 损失 --expect-exit 0
	printf 'if 1:\n\xc2\xa0\xc2\xa0print(len("a\xc2\xa0b".encode()))\n' >bug.py
	verdict reproduced --expect 4 --expect-exit 0
	printf '# coding: gbk\nprint("损失")\n' | iconv -t GBK >bug.py
	verdict reproduced --expect 损失 --expect-exit 0
}
