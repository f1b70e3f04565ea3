#!/usr/bin/env bats
# --project, on repositories that the tests make.
# shellcheck disable=SC2119 # helpers take optional arguments

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

in_project() {
	git -C ../kit -c user.name=test -c user.email=test@example.invalid "$@"
}

# commit MESSAGE [FILE TEXT]...
commit() {
	local message=$1
	[ -d ../kit ] || git init -q -b main ../kit
	for (( ; $# > 2; )); do
		mkdir -p "../kit/$(dirname "$2")"
		printf '%s\n' "$3" >"../kit/$2"
		shift 2
	done
	in_project add -A
	in_project commit -q --allow-empty -m "$message"
}

state_of_project() {
	(cd ../kit && find . -type f -print0 | sort -z | xargs -0 sha256sum)
}

@test "a checkout runs as it is, or at a ref, and is never changed" {
	commit first src/kit/__init__.py 'value = "old"' tests/check.py 'import kit; print(kit.value)' .env 'TOKEN=open-sesame'
	in_project tag v1
	commit second src/kit/__init__.py 'value = "new"'
	echo 'value = "edited"' >../kit/src/kit/__init__.py
	local before
	before=$(state_of_project)
	script 'import kit' 'print(kit.value)'
	gives not-reproduced bug.py -i "$PYTHON" --project ../kit
	equals "$(cell '"\(.stdout)\(.environment.project | "\(.commit) \(.changed)")"')" $'edited\n'"$(in_project rev-parse HEAD) true"
	gives not-reproduced ../kit/tests/check.py -i "$PYTHON" --project ../kit@v1 --seeds 1..3
	equals "$(cell .stdout)" old
	gives not-reproduced -i "$PYTHON" --project "file://$(realpath ../kit)@v1" -- python tests/check.py
	equals "$(cell .stdout)" old
	gives not-reproduced -i "$PYTHON" --project "file://$(realpath ../kit)@main~1" -- python tests/check.py
	equals "$(cell .stdout) $(repro shell -- python tests/check.py </dev/null 2>/dev/null)" "old old"
	gives not-reproduced -i "$PYTHON" --project ../kit -- ls -A
	equals "$(cell .stdout | xargs)" "src tests"
	equals "$(state_of_project)" "$before"
}

@test "a project's requirements are read as data, from whichever file has them" {
	serve_index
	script 'import importlib.metadata, leaf' 'print(leaf.version)'
	has_leaf() {
		gives not-reproduced bug.py --project ../kit "${@:2}"
		equals "$(cell .stdout)" "$1"
	}
	commit first requirements.txt $'-r more/base.txt\r\n-e git+https://example.invalid/x#egg=x' more/base.txt 'leaf==1.0  # old'
	has_leaf 1.0
	contains "$(cell '.notes[]')" "was left out"
	has_leaf 2.0 --with leaf==2.0
	commit second setup.py $'open("/tmp/ran", "w")\nNEEDS = [\n    "leaf>1",  # it\'s new\n]\nsetup(name="kit", install_requires=NEEDS)'
	has_leaf 2.0
	commit third pyproject.toml $'[project]\nname = "kit"\ndependencies = ["leaf<2"]'
	echo 'importlib.metadata.version("kit")' >>bug.py
	has_leaf 1.0
}

@test "a project is built only by the operator's grant, and with no network" {
	commit first setup.py $'import socket  # ext_modules=x\nopen("built.py", "w").write(repr(len(socket.if_nameindex())))'
	gives inconclusive -i "$PADDLE" --project ../kit -- python -c 'import built'
	contains "$(cell '.notes[]')" --allow-source-builds
	gives not-reproduced -i "$PADDLE" --project ../kit --allow-source-builds -- cat built.py
	equals "$(cell .stdout)" 1
	commit second setup.py 'raise SystemExit("a.c:1: error: no such header")  # ext_modules=x'
	gives inconclusive -i "$PADDLE" --project ../kit --allow-source-builds -- true
	contains "$(cell .cause.text)" "does not build: a.c:1: error: no such header"
}

@test "a bad ref, a plain folder and a range with no history each say so" {
	commit first kit.py ''
	in_project checkout -q --orphan other
	commit apart
	in_project checkout -q main
	commit second
	script 'import kit'
	refused() {
		run "-$1" repro "${@:3}" bug.py -i "$PYTHON"
		contains "$output" "$2"
	}
	refused 2 "has no branch, tag or commit 'v9'" run --project ../kit@v9
	refused 2 "has no branch, tag or commit 'v9'" run --project "file://$(realpath ../kit)@v9"
	refused 125 "cannot fetch" run --project file:///absent/kit
	mkdir ../plain
	refused 125 "is not a git checkout" run --project ../plain
	refused 2 "no history between" bisect --project ../kit --good other --bad main
	refused 2 "--bad is older" bisect --project ../kit --good main --bad main~1
}

@test "among 1,000 commits with merges and broken ones, the first bad one takes at most 15 trials" {
	serve_index
	git init -q -b main ../kit
	python3 "$LAB_SOURCE/tests/lab/made_history.py" 1000 | in_project fast-import --quiet
	in_project remote add origin https://example.invalid/some/kit.git
	script 'import kit, leaf' 'assert kit.total() == 3'
	answers 0 bisect bug.py --project ../kit --good start --bad main --seed 1 -i "$PYTHON"
	local culprit
	culprit=$(in_project log --format=%H --grep '^Count faster')
	equals "$(recorded '.boundaries[] | "\(.before) \(.after) \(.subject) \(.compare)"')" \
		"$(in_project rev-parse "$culprit^") $culprit Count faster https://example.invalid/some/kit/commit/$culprit"
	[ "$(recorded .trials)" -le 15 ] || fail "it took $(recorded .trials) trials"
	contains "$(cells .verdict)" inconclusive
	equals "$(repro gc --dry-run | grep -c ^environment)" 2
}

@test "a flaky bug's commit is found, and a good tag on another branch is traced to where that left" {
	local i
	for i in 1 2 3 4 5 6; do
		commit "change $i" kit.py "rate = $((i >= 4 ? 3 : 0)) / 10  # $i"
		[ "$i" != 2 ] || in_project branch release
	done
	in_project checkout -q release
	commit backport
	script 'import kit, random' 'assert random.random() >= kit.rate'
	answers 0 bisect bug.py --project ../kit --good release --bad main -i "$PYTHON"
	equals "$(recorded '.boundaries[].subject')" "change 4"
	contains "$(recorded '.notes[]')" "release is on another branch"
}

@test "a missing module's advice has the package of every import that is missing" {
	commit first kit/__init__.py 'from . import parts' kit/parts.py $'import skimage\ntry:\n    import optional\nexcept ImportError:\n    pass'
	script 'import os, cv2' 'from sklearn.svm import SVC' 'import kit' 'def main():' '    import yaml, einops'
	gives inconclusive bug.py -i "$PYTHON" --project ../kit
	contains "$(cell .next)" "add --with opencv-python-headless --with scikit-learn --with pyyaml --with einops --with scikit-image;"
}
