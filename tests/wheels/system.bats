#!/usr/bin/env bats
# Real Debian packages for real wheels, in a slim image.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# follows_advice CAUSE OPTIONS...: bug.py cannot run, and does once it has the options of the next step.
follows_advice() {
	local advice
	verdict inconclusive "${@:2}"
	because "$1"
	read -ra advice <<<"$(cell '.next | ltrimstr("add ")')"
	equals "${advice[0]}" --system
	verdict not-reproduced "${@:2}" "${advice[@]}"
}

@test "import cv2" {
	script 'import cv2, numpy' 'print(cv2.resize(numpy.zeros((2, 2), "uint8"), (4, 3)).shape)'
	follows_advice missing-file --with opencv-python==4.10.0.84
	equals "$(cell .stdout)" "(3, 4)"
	equals "$(cell '.environment.system.installed | has("libgl1")')" true
}

@test "torch.compile on the CPU" {
	script 'import torch' 'print(torch.compile(lambda x: (x * 2).relu() + 1)(torch.arange(3.0)).tolist())'
	follows_advice missing-command --with torch==2.6.0 --with numpy==2.2.6
	equals "$(cell .stdout)" "[1.0, 3.0, 5.0]"
}

@test "a build from source has the compiler" {
	mkdir -p ../links ../tiny-1.0
	printf '%s\n' '#include <iostream>' 'int main() { std::cout << "answer = " << 6 * 7; }' >../tiny-1.0/write.cpp
	printf '%s\n' 'import setuptools, subprocess' 'subprocess.run("g++ write.cpp && ./a.out >tiny.py", shell=True, check=True)' \
		'setuptools.setup(name="tiny", version="1.0", py_modules=["tiny"])' >../tiny-1.0/setup.py
	tar -czf ../links/tiny-1.0.tar.gz -C .. tiny-1.0
	local port
	port=$(free_port)
	python3 -m http.server --bind 127.0.0.1 --directory ../links "$port" >/dev/null 2>&1 3>&- &
	started+=($!)
	script 'import tiny' 'print(tiny.answer)'
	verdict not-reproduced --with "tiny @ http://127.0.0.1:$port/tiny-1.0.tar.gz" --allow-source-builds --system g++
	equals "$(cell .stdout)" 42
}
