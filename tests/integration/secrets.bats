#!/usr/bin/env bats
# Nothing private leaves the machine, and taking it out does not change the bug. Every secret here is made up.
# shellcheck disable=SC2016,SC2119 # $ and backticks are literal, and helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# none_has PATTERN FILE...: the files exist, and none matches.
none_has() {
	run -1 grep -aoE "$1.{0,20}" "${@:2}"
}

# publish_all: the latest record as ../issue.md and ../bug.tar.
publish_all() {
	repro report -o ../issue.md
	repro pack -o ../bug.tar
}

packed() {
	tar tf ../bug.tar | sed -n 's|^files/||p' | xargs
}

manifest() {
	tar xOf ../bug.tar repro.json | jq -r "$1"
}

replays_as() {
	answers "$2" replay ../bug.tar "${@:3}"
	equals "$(recorded .replay.state)" "$1"
}

@test "no page, report or bundle has a secret of the script or of -e, and the bundle replays" {
	cat >bug.py <<-'END'
		import os
		print(os.environ["MY_TOKEN"], os.environ["DB_PASS"], os.environ["PARTNER"])
		def never():
		    os.environ.setdefault("AISTUDIO_ACCESS_TOKEN", "FAKE06aaaabbbbccccdddd")
		    os.getenv("API_KEY", "FAKE26aaaabbbbcccc")
		    SECRET_KEY: str = "FAKE17aaaabbbbcccc"
		    requests.get(u, auth=("bob", "FAKE18hunter"))
		    os.system("tool --token FAKE23aaaabbbbcccc")
		password = "FAKEhunter"
		print(password)
		raise ValueError("cannot log in with " + password)
	END
	answers 1 matrix bug.py --image "$PYTHON" -e MY_TOKEN=FAKE30aaaabbbb -e DB_PASS=FAKE31aaaabbbb -e PARTNER=FAKEcorp \
		-e OMP_NUM_THREADS=2 --html ../o.html --junit ../o.xml --markdown ../o.md
	publish_all
	repro report --json | jq .report >../post.json
	none_has FAKE ../{o.html,o.xml,o.md,issue.md,post.json,bug.tar}
	contains "$(cat ../o.xml)" "cannot log in with REMOVED"
	contains "$(cat ../issue.md)" "-e OMP_NUM_THREADS=2"
	contains "$(cat ../issue.md)" "A run without them gave the same result"
	replays_as still-there 1
}

@test "a secret variable that the kept output lacks is known in a message, another cell and a file" {
	script 'import os, sys' 'sys.stderr = open(os.devnull, "w")' 'raise ValueError("refused: " + os.environ["MY_TOKEN"])'
	echo 'yesterday: FAKE-sesame' >old.log
	answers 1 matrix bug.py --image "$PYTHON" -e MY_TOKEN=FAKE-sesame --vary N=1,2 --html ../o.html --junit ../o.xml
	contains "$(cell .failure.message)" FAKE-sesame
	equals "$(cell .stderr)" ""
	publish_all
	none_has FAKE ../{o.html,o.xml,issue.md,bug.tar}
}

@test "a private variable comes back in the user's own shell, and is public only if it is kept" {
	script 'import os' 'assert os.environ.get("CUSTOMER") != "FAKEcorp".lower()'
	verdict reproduced -e CUSTOMER=fakecorp
	run -0 repro shell -- sh -c 'echo "$CUSTOMER"' </dev/null
	contains "$output" fakecorp
	run -125 repro pack -o ../bug.tar
	contains "$output" "the value of CUSTOMER was withheld"
	contains "$output" --keep
	[ ! -e ../bug.tar ]
	repro report -o ../issue.md
	none_has fakecorp ../issue.md
	contains "$(cat ../issue.md)" "without them it gives another result"
	lacks "$(cat ../issue.md)" "The script below shows the bug"
	contains "$(repro report --keep CUSTOMER)" "-e CUSTOMER=fakecorp"
	repro pack -o ../bug.tar --keep CUSTOMER
	replays_as still-there 1
}

@test "a variable that was taken for a secret is kept by giving its value, or is left unset if that will do" {
	script 'import os' 'assert os.environ.get("SORT_KEY") != "length"'
	verdict reproduced -e SORT_KEY=length
	run -2 repro pack --keep SORT_KEY
	contains "$output" "--keep SORT_KEY=VALUE"
	repro pack -o ../bug.tar --keep SORT_KEY=length
	replays_as still-there 1

	script 'import os' 'assert os.environ.get("HF_TOKEN", "hf_").startswith("hf_")' '1 / 0'
	verdict reproduced -e HF_TOKEN=hf_FAKE
	repro pack -o ../bug.tar
	equals "$(manifest .env.HF_TOKEN)" null
	replays_as still-there 1
}

@test "a record of the first release is made public by today's rules" {
	local old=$LAB_SOURCE/tests/formats/1/record.json
	mkdir -p "$XDG_DATA_HOME/repro/records"
	jq '.cells[0].env += {DB_PASS: "FAKE31aaaabbbb", PARTNER: "FAKEcorp"} | .cells[0].stdout += "FAKEcorp FAKE31aaaabbbb"' \
		"$old" >"$XDG_DATA_HOME/repro/records/$(jq -r .id "$old").json"
	repro report -o ../issue.md
	none_has FAKE ../issue.md
	repro pack -o ../bug.tar --no-check
	none_has FAKE ../bug.tar
}

@test "a language model's token is no secret, and a value that looks like one changes in the failure too" {
	script "token = 'hello_world_1'" "raise ValueError('unknown word ' + token)"
	verdict reproduced
	repro pack -o ../bug.tar
	replays_as still-there 1
	contains "$(cell .failure.message)" hello_world_1

	script "token = 'FAKE2word7'" "raise ValueError('unknown word ' + token)"
	verdict reproduced --expect 'word FAKE2word7'
	run -0 repro pack -o ../bug.tar
	contains "$output" "a replay gave that result"
	none_has FAKE ../bug.tar
	replays_as still-there 1
}

@test "a bundle whose bug went with a secret is not written, until the value is kept" {
	script "token = 'FAKE2word7'" "assert len(token) < 8"
	verdict reproduced
	echo old >../bug.tar
	run -125 repro pack -o ../bug.tar
	contains "$output" "gives another result: not-reproduced"
	equals "$(cat ../bug.tar)" old
	local id
	id=$(recorded .id)
	for what in token FAKE2word7 bug.py; do
		contains "$(repro report "$id" --keep "$what")" "token = 'FAKE2word7'"
		repro pack "$id" -o ../bug.tar --keep "$what"
		replays_as still-there 1
	done
}

@test "a bundle is checked when only its failure had something private" {
	script 'raise ValueError("ghp_" + "FAKE" * 9)'
	verdict reproduced
	run -125 repro pack -o ../bug.tar
	contains "$output" "gives another result: different-failure"
}

@test "a changed bundle that cannot be checked is written only on request, and then proves no fix" {
	script "token = 'FAKE2word7'" "assert len(token) < 8"
	verdict reproduced
	DOCKER_HOST=unix:///nonexistent run -125 repro pack -o ../bug.tar
	contains "$output" "--no-check"
	DOCKER_HOST=unix:///nonexistent run -0 repro report
	contains "$output" "not run again"
	repro pack -o ../bug.tar --no-check
	replays_as unknown 0 --image lab/python:3.14
}

@test "a file with a secret goes in, without it, only if the bug needs the file" {
	printf '%s\n' 'API_KEY = "FAKE01aaaabbbb"' 'RATE = 0' >settings.py
	script 'import settings' '1 / settings.RATE'
	verdict reproduced
	repro pack -o ../bug.tar
	equals "$(packed)" "bug.py settings.py"
	none_has FAKE ../bug.tar
	replays_as still-there 1

	script '1 / 0'
	verdict reproduced
	repro pack -o ../bug.tar
	equals "$(packed)" bug.py
}

@test "a bundle is checked when a file was left out, changed or removed since the run" {
	echo 0 >rate.txt
	script 'import os' 'os.path.exists("rate.txt") and 1 / int(open("rate.txt").read())'
	verdict reproduced
	answers 0 pack -o ../bug.tar
	equals "$(recorded '.bundle | [.changes, .checked] | tojson')" '[[],false]'
	echo 1 >rate.txt
	run -125 repro pack -o ../bug.tar
	contains "$output" "rate.txt is newer than the run"
	rm rate.txt
	run -125 repro pack -o ../bug.tar

	echo 0 | tee .git/HEAD >.git/config
	script 'import os' 'assert not os.path.exists(".git/HEAD")'
	verdict reproduced
	run -125 repro pack -o ../bug.tar
	contains "$output" ".git was left out"
	repro pack -o ../bug.tar --keep .git/
	equals "$(packed)" "bug.py .git/HEAD"
	replays_as still-there 1
}

@test "pack searches the whole of a large file, in any encoding, and inside archives" {
	local token=ghp_FAKEaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
	seq -f 'step %g loss 0.123456' 250000 >clean.log
	{ cat clean.log && echo "using $token"; } >large.log
	iconv -t UTF-16 large.log >powershell.log
	{ echo 'an odd start' && echo "$token" | iconv -t UTF-16BE; } >appended.log
	echo "$token" | iconv -t UTF-32 >wide.log
	echo '数据库密码：FAKEhunter' | iconv -t GBK >chinese.log
	printf 'password\033[0m: \033[1mFAKEcoloured\n' >coloured.log
	gzip --keep large.log
	python3 -m zipfile -c logs.zip powershell.log
	gzip --keep clean.log
	head -c 9000 large.log.gz >cut.log.gz
	script '1 / 0'
	verdict reproduced
	repro pack -o ../bug.tar
	equals "$(packed)" "bug.py clean.log clean.log.gz"
}

@test "no file of a bundle names the home folder, nor does its output" {
	export HOME=$BATS_TEST_TMPDIR/people/zhangsan
	printf 'cache: %s/cache\nrate: 0\n' "$HOME" >config.yml
	python3 -c 'import os, pickle; pickle.dump({"data": os.environ["HOME"] + "/faces", "n": 0}, open("args.pkl", "wb"))'
	script 'print(open("config.yml").read())' 'raise ValueError("/home/zhangsan/data is empty")'
	verdict reproduced
	repro pack -o ../bug.tar
	none_has zhangsan ../bug.tar
	equals "$(packed)" "bug.py config.yml"
	contains "$(tar xOf ../bug.tar files/config.yml)" "cache: ~/cache"
	replays_as still-there 1
}

@test "--keep keeps no more than it names" {
	mkdir resnet50
	echo 'api_key: FAKE01aaaabbbbcccc' >resnet50/train.log
	script 'print("https://bob:FAKE02pass@example.com")' '1 / 0'
	verdict reproduced -e MODEL=resnet50 -e EMPTY=
	repro report --keep EMPTY -o ../issue.md
	repro pack -o ../bug.tar --keep EMPTY --keep resnet50
	none_has FAKE ../{issue.md,bug.tar}
}

@test "a file whose name has a private value stays out of a bundle" {
	echo 1,2 >FAKEcorp.csv
	script '1 / 0'
	verdict reproduced -e CUSTOMER=FAKEcorp
	publish_all
	none_has FAKE ../{issue.md,bug.tar}
}

@test "a secret of a file beside the script is known in the output" {
	mkdir conf
	echo 'API_KEY = "FAKE01aaaabbbbcccc"' >settings.py
	echo '{"api_key": "FAKE02aaaabbbbcccc"}' >conf/a.json
	script 'import json, settings' 'print(settings.API_KEY)' 'raise ValueError(*json.load(open("conf/a.json")).values())'
	answers 1 matrix bug.py --image "$PYTHON" --html ../o.html --junit ../o.xml --markdown ../o.md
	repro report -o ../issue.md
	none_has FAKE ../{o.html,o.xml,o.md,issue.md}
}

@test "a secret is known when escaped, when only its start is printed, and across a gap in the output" {
	script 'import json, os' 'word = os.environ["DB_PASS"]' 'print(json.dumps(word), word.encode(), os.environ["MY_TOKEN"][:16])' '1 / 0'
	verdict reproduced -e 'DB_PASS=FAKE"é' -e MY_TOKEN=FAKE9a8b7c6d5e4f3a2b1Zq17
	publish_all
	none_has FAKE ../{issue.md,bug.tar}
	script 'import os' 'print(os.environ["MY_TOKEN"])' '1 / 0'
	verdict reproduced -e "MY_TOKEN=$(seq -s FAKE 1000)" --keep-output 2K
	contains "$(cell .stdout)" "left out"
	publish_all
	none_has FAKE ../{issue.md,bug.tar}
}

@test "a credential file's values stay private after it is gone, and when it was mounted" {
	script 'print(open(".env").read().split("=")[1])' 'password = "hunter22"' '1 / 0'
	for grant in --allow-file=.env --mount=.env:/workspace/.env; do
		echo PARTNER=FAKEcorp >.env
		verdict reproduced "$grant"
		run -0 repro report
		lacks "$output" "another result"
		rm .env
		repro report --no-check -o ../issue.md
		none_has FAKE ../issue.md
	done
}

@test "a script that reaches a credential file by way of another is inconclusive" {
	echo 'API_KEY=FAKE01' >.env
	mkdir -p app/core secrets
	printf '%s\n' 'def load_dotenv(): pass' 'load_dotenv()' >app/core/config.py
	echo 'X = 1' >secrets/__init__.py
	echo '{"file": ".env"}' >cfg.json
	for code in 'import app.core.config' 'import os; os.environ["API_KEY"]' 'from secrets import X' \
		'import json, os; assert not os.path.exists(json.load(open("cfg.json"))["file"])'; do
		script "$code"
		verdict inconclusive
		because credentials "was left out"
	done
}

@test "triage's reply and page have no secret" {
	issue 'It fails' 'ValueError: refused FAKE17aaaabbbb' 'import os' 'print(os.environ["PARTNER"])' 'api_key: str = "FAKE17aaaabbbb"' \
		'raise ValueError("refused " + api_key)'
	concludes confirmed 1 issue.md --image "$PYTHON" -e PARTNER=FAKEcorp -o ../reply.md --html ../page.html
	none_has FAKE ../{reply.md,page.html}
	contains "$(cat ../page.html)" "refused REMOVED"
}

@test "a bundle's digest of a catalog image needs consent, unless it is the user's pin or the tag's" {
	local repository=lab/catalogued-$RANDOM old
	printf '[team]\nimage = %s:1\n' "$repository" >>"$XDG_CONFIG_HOME/repro/images.conf"
	forget() { docker images --all --quiet --no-trunc "$LAB_REGISTRY/$repository" | xargs docker rmi --force; }
	publish "$repository:1" first
	gives reproduced --image team -- sh -c 'cat /mark; exit 3'
	old=$(cell .environment.digest)
	repro pack -o ../bug.tar

	# Someone with no pin, while the tag points to that digest.
	forget
	XDG_DATA_HOME=$BATS_TEST_TMPDIR/first-user replays_as still-there 1
	forget
	publish "$repository:1" second
	XDG_DATA_HOME=$BATS_TEST_TMPDIR/second-user replays_as unknown 125
	because pull "neither your pin"
	contains "$(cell .next)" --allow-pull
	run -1 docker image inspect "$LAB_REGISTRY/$repository@$old"
	XDG_DATA_HOME=$BATS_TEST_TMPDIR/second-user replays_as still-there 1 --allow-pull
	# It is on the engine now.
	XDG_DATA_HOME=$BATS_TEST_TMPDIR/second-user replays_as still-there 1
	# The packer's own lock has it.
	forget
	replays_as still-there 1
	equals "$(cell .stdout)" first
}

@test "a bundle cannot pass another image of the engine off as the catalog's" {
	gives reproduced --image lab/python:3.14 -- sh -c 'exit 3'
	local other
	other=$(cell '.environment | {digest, image_id}')
	gives reproduced --image "$PYTHON" -- sh -c 'exit 3'
	repro pack -o ../bug.tar
	manifest ".environment += $other" >repro.json
	tar cf ../bug.tar repro.json
	replays_as unknown 125
	contains "$(cell .next)" --allow-pull
}

# A checkout with credentials at several depths, and a script that prints every file that it can reach.
furnish_checkout() {
	mkdir -p deploy/.aws data/deep/er
	echo API_KEY=FAKE01 | tee .env data/deep/er/.env.local >deploy/.aws/credentials
	printf '[remote "origin"]\n\turl = https://bob:FAKE02@example.com/a.git\n' >.git/config
	echo 'API_KEY=example' >.env.example
	cat >bug.py <<-'END'
		import os
		for top in (".", "/.repro-folder"):
		    for folder, _, names in os.walk(top):
		        for path in (os.path.join(folder, name) for name in names):
		            if 0 < os.path.getsize(path) < 100:
		                print(open(path).read())
	END
}

@test "credentials stay out of the workspace on each engine, whatever .reproignore says" {
	needs_bwrap
	furnish_checkout
	echo '!.env' >.reproignore
	for engine in docker bwrap; do
		gives not-reproduced bug.py --image "$([ $engine = docker ] && echo "$PYTHON" || echo "$SYSTEM_PYTHON")" --engine $engine
		lacks "$record" FAKE
		contains "$(cell .stdout)" API_KEY=example
		contains "$(cell '.notes[]')" "left out: .env, .git/config, data/deep/er/.env.local, deploy/.aws;"
	done
}

@test "credentials stay out of the parts that are mounted" {
	furnish_checkout
	(cd data/deep && seq 10100 | xargs touch)
	truncate -s 1G deploy/{1..20}.bin top{1..70}.bin
	verdict not-reproduced
	lacks "$record" FAKE
	contains "$(cell '.sandbox.workspace.read_only | join(" ")')" top70.bin
}

@test "the operator lets a credential file in by name, and its values stay out of the report" {
	furnish_checkout
	echo PARTNER=FAKEcorp >>.env
	echo FAKE03 >deploy/.aws/other
	echo 'print(open(".env").read().split("=")[-1]); 1 / 0' >>bug.py
	verdict reproduced --allow-file ./.env --allow-file deploy/.aws/credentials
	equals "$(cell .stdout | grep -o 'FAKE0.' | xargs)" "FAKE01 FAKE01"
	equals "$(cell '.sandbox.workspace.allowed_files | join(" ")')" ".env deploy/.aws/credentials"
	repro report -o ../issue.md
	none_has FAKE ../issue.md
	run -125 repro pack -o ../bug.tar
	contains "$output" ".env was left out"
}

@test "a script that misses a credential file is inconclusive, and is told how to get it" {
	echo 'API_KEY=FAKE01' >.env
	script 'open(".env")'
	verdict inconclusive --expect FileNotFoundError
	because credentials "'.env'"
	contains "$(cell .next)" "--allow-file .env"
	verdict not-reproduced --allow-file .env
	verdict not-reproduced --mount .env:/workspace/.env

	# As python-dotenv does: nothing is said about a file that is not there.
	printf '%s\n' 'import os' 'def load_dotenv():' '    if os.path.exists(".e" "nv"): os.environ["API_KEY"] = "x"' >dotenv.py
	printf '%s\n' 'import dotenv' 'dotenv.load_dotenv()' >settings.py
	script 'import os, settings' 'os.environ["API_KEY"]'
	verdict inconclusive
	verdict inconclusive --expect KeyError
	verdict inconclusive --seeds 0..4
	script 'import os, settings' 'assert "API_KEY" not in os.environ'
	verdict inconclusive

	echo 'a 1' >answers.key
	script 'import glob' 'glob.glob("*.key")[0]'
	verdict inconclusive
	because credentials answers.key

	# A bug that has nothing to do with it keeps its verdict.
	script 'import settings' '1 / 0'
	verdict reproduced --expect ZeroDivisionError
	script '# no .env is needed' '1 / 0'
	verdict reproduced
	script 'import settings' '1 / 0'
	echo .env >.reproignore
	verdict reproduced
}

@test "a reporter's own .env in a plain archive is theirs to send" {
	mkdir project
	echo RATE=0 >project/.env
	echo '1 / int(open(".env").read()[5:])' >project/main.py
	tar czf plain.tgz project
	answers 1 replay plain.tgz --image "$PYTHON"
}
