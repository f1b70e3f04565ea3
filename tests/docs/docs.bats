#!/usr/bin/env bats
# Every `repro` line in a shell block of the README and the manual is run, in a folder of files that suit it.
# shellcheck disable=SC2016 # backticks are Markdown

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# examples FILE
examples() {
	awk '/^ *```/ { inside = /```(sh|console)/; next } inside' "$LAB_SOURCE/$1" | sed 's/^ *\(\$ \)\?//' | grep -E '(^|\| )repro '
}

furnish() {
	PATH=${REPRO%/*}:$PATH
	printf '%s\n' 'import paddle' 'paddle.to_tensor([-2**31], "int32") // paddle.to_tensor([-1], "int32")' >crash.py
	printf '%s\n' 'import math' 'rate = math.pi' 'print(rate / 0)' | tee train.py >bug.py
	echo 'python bug.py' >build.sh
	echo six >requirements.txt
	cp "$LAB_SOURCE/tests/cases/numpy-isin-uint64-overflow/repro.py" isin.py
	cp "$LAB_SOURCE/tests/cases/numpy-wald-seed-negative/repro.py" wald.py
	issue 'isin raises OverflowError' 'numpy 2.0.0' "$(cat isin.py)"
	cp "$LAB_SOURCE/tests/cases/brightness.md" .
	sed '1,/^```python/d; /^```/d' brightness.md >mean.py
	git init -q -b develop ../PARL
	for tag in v2.1 release/2.6; do
		git -C ../PARL -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m "$tag"
		git -C ../PARL tag "$tag"
	done
	ln -s PARL ../PaddleDetection
	gives reproduced crash.py --image "$PADDLE"
	cell '.stdout + .stderr' >error.txt
	mkdir known
	repro pack -o known/crash.repro >/dev/null && repro pack -o bug.zip >/dev/null
	id=$(recorded .id)
}

# shown_after FILE COMMAND: the output that the page shows for it, without the lines that differ from run to run.
shown_after() {
	awk -v command="$ $2" '/^(```|\$ )/ { after = $0 == command; next } after' "$LAB_SOURCE/$1" | grep -vE '^  (environment|record| )' || true
}

# follow FILE STATUSES: each example ends in one of those. If it must work, it prints what the page shows, and $compared counts those lines.
follow() {
	local line shown count=0
	while read -r line <&4; do
		# Gigabytes of wheels are for the slow suites.
		[[ $line != *torch[=\>]* ]] || line="PIP_NO_INDEX=1 $line"
		line=${line//https:\/\/download.pytorch.org/http://127.0.0.1:1}
		run bash -c "${line//20261225-1027/$id}" </dev/null
		[[ $status == @($2) ]] || fail "$1: $line" "status $status" "$output"
		[[ $output != *@(cannot read \'|unknown |there is no record)* ]] || fail "$1: $line" "$output"
		while [[ $2 != *125* ]] && read -r shown; do
			contains "$output" "$shown"
			compared=$((compared + 1))
		done < <(shown_after "$1" "$line")
		count=$((count + 1))
	done 4< <(examples "$1")
	[ "$count" -gt 0 ]
}

@test "the README and the guides work as written" {
	furnish
	local page compared=0
	for page in README{,.zh}.md docs/{maintainers,reporters}{,.zh}.md; do follow "$page" '0|1'; done
	[ "$compared" -ge 4 ]
}

# Their official images, GPUs, cluster and GitHub are not here, so many can only get as far as saying so.
@test "each example of the reference pages is a valid command on those files" {
	furnish
	serve_github '[{number: 123, body: "It fails.", labels: ["bug"]}]'
	# System packages, too, are for the slow suites.
	echo "Acquire::http::Proxy \"http://127.0.0.1:$(free_port)\"; Acquire::Retries \"0\";" >../apt.conf
	export KUBECONFIG=/dev/null APT_CONFIG=$BATS_TEST_TMPDIR/apt.conf
	local page
	for page in "$LAB_SOURCE"/docs/*.md; do
		page=docs/${page##*/}
		[[ $page == *@(reporters|maintainers)* || -z $(examples "$page") ]] || follow "$page" '0|1|125'
	done
}

@test "every link in them leads to a file, and to a heading that it has" {
	local page link target
	for page in "$LAB_SOURCE"/{README*,docs/*}.md; do
		while read -r link; do
			target=${page%/*}/${link%%#*}
			[[ $link != \#* ]] || target=$page
			[ -f "$target" ] || fail "$page: $link"
			[[ $link != *\#* ]] || sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -qx -- "${link#*#}" || fail "$page: $link"
		done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
	done
}
