#!/usr/bin/env bats
# repro pack and repro replay.
# shellcheck disable=SC2016,SC2119 # $ and backticks are literal, and helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

replayed() {
	jq -r ".replay | $1" <<<"$record"
}

as_someone_else() {
	export XDG_DATA_HOME=$BATS_TEST_TMPDIR/their-data XDG_CACHE_HOME=$BATS_TEST_TMPDIR/their-cache
	mkdir ../theirs
	mv ./*.repro ../theirs
	cd ../theirs && rm -r ../work
}

@test "a bundle has the files and no secret, is repeatable, and replays with the same output" {
	mkdir -p 数据 logs
	echo 7 >数据/n.txt
	echo KEY=1 >.env
	echo "ghp_$(printf 'a%.0s' {1..36})" >notes.txt
	echo old >logs/a
	echo logs/ >.reproignore
	script 'import os, random, sys' 'print(random.random(), os.urandom(4).hex(), os.environ["A"], sys.argv[1])' \
		'raise ValueError(open("数据/n.txt").read())'
	verdict reproduced --seed 5 -e A=b -- first
	run -0 repro pack -o one.repro
	contains "$output" "数据/n.txt"
	contains "$output" ".env: its name suggests a secret"
	contains "$output" "notes.txt: it seems to hold a secret"
	equals "$(tar --quoting-style=literal -tf one.repro | xargs)" "repro.json files/bug.py files/.reproignore files/数据/n.txt"
	repro pack -o ../one.zip
	verdict reproduced --seed 5 -e A=b -- first
	touch -d 2001-01-01 数据/n.txt
	TZ=Asia/Shanghai repro pack -o two.repro
	TZ=Asia/Shanghai repro pack -o ../two.zip
	cmp one.repro two.repro
	cmp ../one.zip ../two.zip
	python3 -m zipfile -t ../one.zip
	as_someone_else
	for file in one.repro ../one.zip; do
		answers 1 replay "$file"
		equals "$(replayed '"\(.state) \(.matches) \(.same_output)"')" "still-there true true"
	done
}

@test "another user replays it, with an empty store" {
	[ "$(id -u)" = 0 ] && [ "$LAB_ENGINE" = private ] || skip "this needs root, to be another user"
	script 'import random' 'print(random.random())' '1 / 0'
	verdict reproduced
	local home
	home=$(mktemp -d)
	repro pack -o "$home/bug.repro"
	cp -r "$REPRO" "$XDG_CONFIG_HOME" "$home"
	chown -R 4242 "$home"
	chmod o+x "$LAB_DIR"
	run -1 --separate-stderr setpriv --reuid 4242 --regid 0 --clear-groups env -C "$home" -u XDG_DATA_HOME -u XDG_CACHE_HOME \
		HOME="$home" XDG_CONFIG_HOME="$home/config" ./repro replay bug.repro --json
	rm -r "$home"
	equals "$(jq -r '"\(.replay.same_output) \(.cells[0].sandbox.uid)"' <<<"$output")" "true 4242"
}

@test "each engine replays the other's bundle, and --with checks a fix" {
	needs_bwrap
	serve_index
	script 'import leaf' 'assert leaf.version != "1.0", "old bug"'
	gives reproduced bug.py --image "$SYSTEM_PYTHON" --with leaf==1.0 --engine bwrap
	repro pack -o bwrap.repro
	verdict reproduced --with leaf==1.0
	repro pack -o docker.repro
	as_someone_else
	answers 1 replay docker.repro --engine bwrap
	equals "$(cell .environment.engine) $(replayed .matches)" "bwrap true"
	answers 1 replay bwrap.repro
	equals "$(cell .environment.engine) $(replayed .matches)" "docker true"
	answers 0 replay docker.repro --with leaf==2.0
	equals "$(replayed .state)" fixed
}

@test "many bundles are listed as fixed, still there, changed or refused" {
	local name
	echo 'import sys; assert sys.version_info >= (3, 12)' >fixed.py
	echo '1 / 0' >still-there.py
	echo 'import sys; raise KeyError(1) if sys.version_info < (3, 12) else ValueError(2)' >changed.py
	for name in fixed still-there changed; do
		gives reproduced $name.py --image "$PYTHON"
		repro pack -o $name.repro
	done
	echo text >refused.repro
	answers 1 replay ./*.repro --image lab/python:3.14
	equals "$(replayed '"\(.bundle) \(.state)"' | xargs)" \
		"./changed.repro changed ./fixed.repro fixed ./refused.repro refused ./still-there.repro still-there"
}

@test "bundles run side by side, are listed in the order given, and resume after an interrupt" {
	local name
	echo 'import time; time.sleep(8); 1 / 0' >slow.py
	echo '1 / 0' >quick.py
	for name in slow quick; do
		gives reproduced $name.py --image "$PYTHON"
		repro pack -o ../$name.repro
	done
	cd ..
	"$REPRO" replay slow.repro quick.repro --jobs 2 --memory 256M --json >record.json 2>log 3>&- &
	client=$!
	started+=("$client")
	wait_until 60 grep -qF '[1/2] quick.repro' log
	kill "$client"
	status=0
	wait "$client" || status=$?
	equals "$status $(cat record.json)" "143 "
	answers 1 replay slow.repro quick.repro --jobs 2 --memory 256M
	equals "$(jq -r '"\(.replay.bundle) \(.replay.state) \(.cells[0].resumed // false)"' <<<"$record" | xargs)" \
		"slow.repro still-there false quick.repro still-there true"
	equals "$(ls "$XDG_CACHE_HOME/repro/matrices")" ""
}

@test "more files than are unpacked at once keep their order, and --drop leaves no packages" {
	local files=({01..33}.txt bug.repro last.txt)
	serve_index
	script 'import leaf' '1 / 0'
	verdict reproduced --with leaf==1.0 --drop
	repro pack
	touch {01..33}.txt last.txt
	answers 1 replay "${files[@]}" --drop
	equals "$(replayed .bundle | xargs)" "${files[*]}"
	equals "$(replayed .state | uniq | xargs)" "refused still-there refused"
	lacks "$(repro gc --dry-run)" environment
}

@test "a bundle's bytes do not depend on the language of its packing" {
	script '1 / 0'
	echo "ghp_$(printf 'a%.0s' {1..36})" >notes.txt
	verdict reproduced
	run -0 repro pack -o ../zh.tar --no-check --lang zh
	contains "$output" "notes.txt: 似乎含有机密"
	contains "$output" "未经校验"
	repro pack -o ../en.tar --no-check --lang en
	cmp ../zh.tar ../en.tar
}

@test "a plain zip of a reporter's folder is run" {
	mkdir project
	echo 'import helper' >project/main.py
	echo 'raise KeyError("in the helper")' >project/helper.py
	python3 -m zipfile -c plain.zip project
	answers 1 replay plain.zip --image "$PYTHON"
	contains "$(cell .failure.summary)" "in the helper"
	mv project/main.py project/other.py
	tar czf plain.tgz project
	run -125 repro replay plain.tgz --image "$PYTHON"
	contains "$output" "--script"
}

@test "a hostile or damaged archive is refused, and leaves nothing" {
	local file
	python3 "$LAB_SOURCE/tests/lab/bad_archives.py" .
	for file in *=*; do
		run -125 repro replay "$file" --image "$PYTHON"
		contains "$output" "${file#*=}"
	done
	[ "$(find . -name '*=*' | wc -l)" -ge 12 ]
	equals "$(find "$BATS_TEST_TMPDIR" -name escaped -o -name unpacked)" ""
}

# edit FILTER: change the manifest of bug.repro.
edit() {
	rm -rf open && mkdir open && tar xf bug.repro -C open
	jq "$1" open/repro.json >manifest && mv manifest open/repro.json
	tar czf bug.repro -C open .
}

@test "a bundle grants itself nothing" {
	script 'import os, socket' 'assert len(socket.if_nameindex()) > 1 or os.path.exists("/host"), "confined"'
	verdict reproduced
	repro pack
	edit '.sandbox += {network: true, workspace: {mounts: ["/:/host"]}} | .environment.pip.installed = {"--index-url": "x", "a @ http://127.0.0.1:1/a.whl": "1"}'
	answers 1 replay bug.repro
	equals "$(cell '"\(.sandbox.network) \(.environment.pip.requirements)"')" "false []"
	edit '.sandbox.gpus = "all"'
	answers 125 replay bug.repro
	because gpu "cannot grant"
	edit '.format = 2'
	run -125 repro replay bug.repro
	contains "$output" "newer repro"
}

@test "an image outside the catalog is pulled only with consent, and one that is present needs none" {
	local name=$LAB_REGISTRY/lab/stranger-$RANDOM:1
	publish "${name#*/}" stranger
	gives reproduced --image "$name" -- sh -c 'cat /mark; exit 3'
	repro pack
	answers 1 replay bug.repro
	docker images --quiet --no-trunc "${name%:1}" | xargs docker rmi --force
	answers 125 replay bug.repro
	contains "$(cell .next)" --allow-pull
	answers 1 replay bug.repro --allow-pull
	equals "$(cell .stdout)" stranger

	local container
	container=$(docker create "$(cell .environment.image_id)" true)
	docker commit --change 'ENV LOCAL=1' "$container" only-here:1
	docker rm "$container"
	gives reproduced --image only-here:1 -- sh -c 'echo $LOCAL; exit 3'
	repro pack
	docker tag only-here:1 renamed:1
	docker rmi only-here:1
	answers 1 replay bug.repro
	equals "$(replayed .same_output)" true
	docker rmi renamed:1
	answers 125 replay bug.repro
	because pull "no registry"
}

@test "one lucky seed does not make a flaky bug fixed" {
	script 'import random' 'assert random.random() < 0.8'
	verdict reproduced --seeds 0..19
	repro pack
	answers 0 replay bug.repro --image lab/python:3.14 --seed 1
	equals "$(replayed .state)" unknown
	run -125 repro pack -o again.repro
	contains "$output" "is of a replay"
}

@test "a clean run with another seed, or without the recorded secret, is no fix" {
	script 'import sys' 'assert sys.version_info >= (3, 12)'
	verdict reproduced -e MYSQL_PWD=hunter2
	repro pack
	answers 0 replay bug.repro --image lab/python:3.14 -e OTHER=1
	equals "$(replayed .state)" unknown
	answers 0 replay bug.repro --image lab/python:3.14 -e MYSQL_PWD=mine --seed 9
	equals "$(replayed .state)" unknown
	answers 0 replay bug.repro --image lab/python:3.14 -e MYSQL_PWD=mine
	equals "$(replayed .state)" fixed
}

@test "the bundle of a minimisation has the folders that it needs" {
	mkdir data
	touch data/a data/b unused
	script 'import os' 'assert not os.listdir("data")'
	repro minimize bug.py --image "$PYTHON" -o ../small.py || [ $? = 1 ]
	repro pack
	contains "$(tar tf ./*.repro | xargs)" files/data/
	lacks "$(tar tf ./*.repro)" unused
}

@test "a secret that was given to the run is in neither the bundle nor the report" {
	script 'import os, sys' 'print(os.environ["MY_TOKEN"], sys.argv[2])' 'raise KeyError(__file__)'
	printf '%s\n' 'Traceback (most recent call last):' '  File "/srv/zhangsan/bug.py", line 3, in <module>' "KeyError: '/home/zhangsan/bug.py'" >../log
	verdict reproduced -e MY_TOKEN=sesame-open --expect-log ../log -- --password letmein-please
	repro pack -o bug.tar
	repro report -o issue.md
	run -1 grep -aE 'sesame|letmein|zhangsan' bug.tar issue.md
	contains "$(cat issue.md)" '`-e MY_TOKEN=...`'
	answers 1 replay bug.tar -e MY_TOKEN=another-one
}

@test "an archive's requirements cannot include the operator's" {
	mkdir project
	echo private-name >requirements.txt
	echo "-r ../../../../../../../../../../../..$PWD/requirements.txt" >project/requirements.txt
	echo pass >project/main.py
	tar czf plain.tgz project
	run -125 repro replay plain.tgz --image "$PYTHON"
	contains "$output" "not a file of the archive"
}

@test "a replay in the catalog's own image records its registry digest" {
	script 'raise ValueError("odd")'
	verdict reproduced
	local digest
	digest=$(cell .environment.digest)
	repro pack -o ../odd.repro >/dev/null
	answers 1 replay ../odd.repro
	equals "$(cell '.environment | "\(.digest) \(.local_only)"')" "$digest false"
}
