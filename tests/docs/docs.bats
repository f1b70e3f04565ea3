#!/usr/bin/env bats
# The commands of the README and the manual are run in a copy of docs/examples.
# docs/development.md says what is checked in each kind of code block.
# shellcheck disable=SC2016 # backticks are Markdown

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

GUIDES=(README docs/reporters docs/maintainers)

# blocks KINDS PAGE: the lines of that page's code blocks of those kinds.
blocks() {
	awk -v opening="^ *\`\`\`($1)\$" '/^ *```/ { inside = $0 ~ opening; next } inside' "$LAB_SOURCE/$2"
}

# Start again from the examples as they are shipped.
furnish() {
	PATH=${REPRO%/*}:$PATH
	cp -r "$LAB_SOURCE/docs/examples" "$BATS_TEST_TMPDIR/work/$1"
	cd "$BATS_TEST_TMPDIR/work/$1" || return
}

# Replace what differs between runs or machines: ids, digests, paths, Pythons, measurements and the newest release.
steady() {
	sed -E -e 's/ +$//; s/  +/  /g' \
		-e 's/[0-9]{8}-[0-9]{6}-[0-9a-f]+/ID/g; s/sha256:[0-9a-f]+/DIGEST/g' \
		-e 's#/[^ ]*/repro/records/##; s/Python 3\.[0-9]+\.[0-9]+/Python/' \
		-e 's/[0-9.]+ (ms|s|KiB|MiB)\b/AMOUNT/g; s/[0-9]+ (trials|次试运行)/TRIALS/' \
		-e 's/(the newest release|最新版本上|Seen in numpy|出现于 numpy)[^:]*[0-9]/\1/' \
		-e '/^  memory |times as long|\([0-9.]+x\)/ { s/(▁|▂|▃|▄|▅|▆|▇|█)+/CURVE/; s/[0-9.]+/N/g }'
}

# prints COMMAND LINE...: the command prints those lines, in that order.
prints() {
	local shown rest
	run bash -c "$1" </dev/null
	[[ $status == [01] || ($status == 125 && ${*:2} == *@(inconclusive|different-failure)*) ]] || fail "$1" "status $status" "$output"
	rest=$'\n'$(steady <<<"$output")$'\n'
	while IFS= read -r shown; do
		[[ ${shown// /} != @(|...) ]] || continue
		[[ $rest == *$'\n'"$shown"$'\n'* ]] || fail "$1" "does not print: $shown" "$output"
		rest=$'\n'${rest#*$'\n'"$shown"$'\n'}
	done < <(printf '%s\n' "${@:2}" | steady)
}

# replay_consoles PAGE: each `$ COMMAND` of its console blocks prints what the page shows.
replay_consoles() {
	local line example=()
	furnish "$(basename "$1" .md)"
	while IFS= read -r line <&4; do
		if [[ $line == '$ '* ]]; then
			[ ${#example[@]} = 0 ] || prints "${example[@]}"
			example=("${line#$ }")
		else
			example+=("$line")
		fi
	done 4< <(blocks console "$1")
	[ ${#example[@]} = 0 ] || prints "${example[@]}"
}

# The reporter of the guide has a virtual environment with the release that has the bug.
activate_reporters_python() {
	/usr/bin/python3 -m venv --without-pip ../venv
	"$LAB_CACHE/tools/bin/pip" --python ../venv/bin/python install --quiet numpy==2.0.0
	PATH=$BATS_TEST_TMPDIR/venv/bin:$PATH
}

@test "the README prints what it shows, in each language" {
	replay_consoles README.md
	replay_consoles README.zh.md
}

@test "the reporters' guide prints what it shows, in each language" {
	activate_reporters_python
	replay_consoles docs/reporters.md
	replay_consoles docs/reporters.zh.md
}

@test "the maintainers' guide prints what it shows, in each language" {
	replay_consoles docs/maintainers.md
	replay_consoles docs/maintainers.zh.md
}

@test "the other pages print what they show" {
	local page
	for page in "$LAB_SOURCE"/docs/*.md; do
		[[ ${page##*/} == @(reporters|maintainers).* ]] || replay_consoles "docs/${page##*/}"
	done
}

# Files with the names that the sh blocks use. Sets $id to that of a record.
furnish_stand_ins() {
	local tag
	furnish stand-ins
	printf '%s\n' 'import math' 'rate = math.pi' 'print(rate / 0)' | tee train.py >bug.py
	echo 'python bug.py' >build.sh
	echo six >requirements.txt
	issue 'isin raises OverflowError' 'numpy 2.0.0' "$(cat isin.py)"
	git init -q -b develop ../PARL
	for tag in v2.1 release/2.6; do
		git -C ../PARL -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m "$tag"
		git -C ../PARL tag "$tag"
	done
	ln -s PARL ../PaddleDetection
	gives reproduced crash.py --image "$PADDLE"
	mkdir known
	repro pack -o known/crash.repro >/dev/null && repro pack -o bug.zip >/dev/null
	id=$(recorded .id)
}

# Their official images, GPUs, cluster and GitHub are not here, so many can only get as far as saying so.
@test "each command that is shown without its output is valid" {
	local page line count=0
	furnish_stand_ins
	serve_github '[{number: 123, body: "It fails.", labels: ["bug"]}]'
	# System packages are for the slow suites.
	echo "Acquire::http::Proxy \"http://127.0.0.1:$(free_port)\"; Acquire::Retries \"0\";" >../apt.conf
	export KUBECONFIG=/dev/null APT_CONFIG=$BATS_TEST_TMPDIR/work/apt.conf
	for page in "$LAB_SOURCE"/{README*,docs/*}.md; do
		while read -r line <&4; do
			# So are gigabytes of wheels.
			[[ $line != *torch[=\>]* ]] || line="PIP_NO_INDEX=1 $line"
			line=${line//https:\/\/download.pytorch.org/http://127.0.0.1:1}
			run bash -c "${line//20261225-1027/$id}" </dev/null
			[[ $status == @(0|1|125) ]] || fail "$page: $line" "status $status" "$output"
			[[ $output != *@(cannot read \'|unknown |there is no record)* ]] || fail "$page: $line" "$output"
			count=$((count + 1))
		done 4< <(blocks sh "${page#"$LAB_SOURCE"/}" | grep -E '(^ *|\| )repro ')
	done
	[ "$count" -gt 0 ]
}

@test "the Chinese pages have the commands of the English ones" {
	local page
	commands() { blocks 'sh|console' "$1" | grep -E '^(\$ )?repro ' | sed -E 's/ +#.*//; s/ --lang zh//'; }
	for page in "${GUIDES[@]}"; do
		equals "$(commands "$page.zh.md")" "$(commands "$page.md")"
	done
}

@test "the manual's issue is the demo's" {
	cmp "$LAB_SOURCE"/{docs/examples,tests/cases}/brightness.md
}

# anchors FILE: those that GitHub gives its headings.
anchors() {
	sed -n 's/^#\+ //p' "$1" | perl -CS -pe '$_ = lc; tr/ /-/; s/[^\w\n-]//g'
}

@test "every link leads to a file, and to a heading that it has" {
	local page link target
	for page in "$LAB_SOURCE"/{README*,CHANGELOG,docs/*}.md; do
		while read -r link; do
			target=${page%/*}/${link%%#*}
			[[ $link != \#* ]] || target=$page
			[ -e "$target" ] || fail "$page: $link"
			[[ $link != *\#* ]] || grep -qx -- "${link#*#}" <(anchors "$target") || fail "$page: $link"
		done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
	done
}
