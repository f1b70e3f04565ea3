#!/usr/bin/env bats
# The script's folder as /workspace.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

snapshot() {
	find . -printf '%p %s %m %U %T@\n' | sort
}

@test "existing files are writable inside, and never change outside" {
	mkdir -p 'data/深 层'
	echo old >'data/深 层/a,b:c.txt'
	echo private >mine.txt
	echo gone >gone.txt
	chmod 600 mine.txt
	chmod 700 .
	script 'import os' 'open("data/深 层/a,b:c.txt", "a").write("new")' 'os.remove("gone.txt")' 'open("out.txt", "w")' \
		'print(os.getcwd(), open("mine.txt").read().strip(), open("data/深 层/a,b:c.txt").read().split())'
	local before
	before=$(snapshot)
	verdict not-reproduced
	equals "$(cell .stdout)" "/workspace private ['old', 'new']"
	equals "$(snapshot)" "$before"
}

@test "a 20 GB file is mounted, not copied, and its folder stays writable" {
	mkdir data
	truncate -s 20G 'data/big, file:1.bin'
	echo label >data/labels.txt
	script 'import os' 'print(os.path.getsize("data/big, file:1.bin") >> 30)' 'open("data/cache", "w")' 'open("data/labels.txt", "a")'
	verdict not-reproduced
	equals "$(cell '[.stdout, .sandbox.workspace.read_only, .sandbox.workspace.copied_bytes < 1000] | tojson')" \
		'["20\n",["data/big, file:1.bin"],true]'
	script 'open("data/big, file:1.bin", "w")'
	chmod 666 data/big*
	verdict inconclusive
	because read-only
}

@test "folders of many files are mounted whole, and many large files at the top are linked" {
	mkdir -p data/images shards
	(cd data/images && seq 10100 | xargs touch)
	truncate -s 1G shards/{1..40}.bin top{1..100}.bin
	script 'import glob, os' 'print(sum(len(files) for _, _, files in os.walk("data")))' \
		'print(sum(os.path.getsize(name) >> 30 for name in glob.glob("**/*.bin", recursive=True)))' 'open("new", "w")'
	verdict not-reproduced
	equals "$(cell .stdout)" $'10100\n140'
	equals "$(cell '.sandbox.workspace.read_only[:2] | join(" ")')" "data/images shards"
}

@test "sockets, and files that links point to outside, stay out" {
	echo key >../outside.txt
	echo inside >inside.txt
	ln -s "$BATS_TEST_TMPDIR/outside.txt" stolen
	ln -s "$PWD/inside.txt" alias
	mkdir data
	truncate -s 1G data/{1..20}.bin
	python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("data/agent.sock")'
	script 'import os' 'print(os.path.exists("stolen"), os.path.exists("data/agent.sock"), len(os.listdir("data")), open("alias").read())'
	verdict not-reproduced
	equals "$(cell .stdout)" "False False 20 inside"
}

@test "a script directly in the home folder comes alone" {
	echo key >id_rsa
	script 'import os' 'print(os.listdir())'
	HOME=$PWD verdict not-reproduced
	equals "$(cell .stdout)" "['bug.py']"
	contains "$(cell '.notes[0]')" "stayed out"
	HOME=$PWD gives not-reproduced --image "$PYTHON" -- ls
	equals "$(cell .stdout)" ""
}

@test "--dir and --mount bring more" {
	mkdir tools ../shelf
	echo shelved >../shelf/item
	echo 'print(open("top.txt").read() + open("/data/item").read(), end="")' >tools/use.py
	echo top >top.txt
	gives not-reproduced tools/use.py --image "$PYTHON" --dir . --mount ../shelf:/data
	equals "$(cell .stdout)" $'top\nshelved'
}

@test "--save keeps what was written, as ordinary files of the operator's" {
	echo same >same.txt
	echo old >changed.txt
	truncate -s 1G big.bin
	script 'import os' 'os.makedirs("out/模型")' 'open("out/模型/w.bin", "wb").write(b"w" * 300000)' \
		'open("changed.txt", "a").write("new")' 'os.chmod("changed.txt", 0o4777)' 'os.symlink("/etc/passwd", "link")' '1 / 0'
	verdict reproduced --save ../saved
	equals "$(cd ../saved && find . ! -type d -printf '%p %s %U %m\n' | sort)" \
		"./changed.txt 7 $(id -u) 755"$'\n'"./out/模型/w.bin 300000 $(id -u) 644"
	run -2 repro run bug.py --image "$PYTHON" --save ../saved
	contains "$output" "not empty"
}

# shellcheck disable=SC2016 # the text must arrive unexpanded
@test "commands and modules run in the current folder" {
	mkdir pkg
	echo 'import random, sys; print(sys.argv[1:], random.random())' >pkg/__main__.py
	gives not-reproduced --image "$PYTHON" --seed 1 -- python -m pkg --flag '$(x)'
	equals "$(cell .stdout)" "['--flag', '\$(x)'] 0.13436424411240122"
}
