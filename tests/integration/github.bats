#!/usr/bin/env bats
# repro triage against tests/lab/github_server.py.
# shellcheck disable=SC2016 # backticks are Markdown, and $ is jq's

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

BODY='```python\r\nimport os\r\n1 // 0\r\n```\r\nIt raises ZeroDivisionError.'

change() {
	jq "$1" "$STATE" >"$STATE.new" && mv "$STATE.new" "$STATE"
	: >"$ASKED"
}

@test "a label's open issues are paged through, without pull requests" {
	serve_github "[range(1; 1101) | {number: ., title: \"Bug \(.)\", body: \"$BODY\", labels: [\"type/bug 报告\"]}
		| if .number > 1050 then .pull_request = {} elif .number > 1025 then .labels = [] elif .number > 1000 then .state = \"closed\" else . end]"
	answers 0 triage -n a/b --label 'type/bug 报告'
	equals "$(jq -sc '[length, (map(.issue.number) | unique | length, max)]' <<<"$record") $(wc -l <"$ASKED")" "[1000,1000,1000] 11"
	run -125 repro triage -n 'a/b#1100'
	contains "$output" "pull request"
}

@test "only the reporter's comments count, on any page" {
	serve_github "[{number: 1, body: null, thread: ([range(150) | {id: ., user: {login: \"other\"}, body: \"same\"}] + [
		{id: 200, user: {login: \"reporter\"}, body: \"$BODY\"},
		{id: 201, user: {login: \"other\"}, body: \"\`\`\`\nimport os\nos.abort()\n\`\`\`\"}])}]"
	answers 0 triage -n https://github.com/a/b/issues/1
	equals "$(recorded .case.script)" $'import os\nprint(repr(1 // 0))'
}

@test "rate limits are waited out, and passing faults retried" {
	serve_github "[{number: 1, body: \"$BODY\"}]"
	change '.faults = [{match: "GET", status: 403, headers: {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "SOON"}},
		{match: "GET", status: 429, headers: {"Retry-After": "1"}}, {match: "GET", status: 502}]'
	run -0 repro triage -n 'a/b#1'
	equals "$(grep -c 'rate limit' <<<"$output") $(wc -l <"$ASKED")" "2 4"
	change '.faults = [{match: "GET", status: 0}, {match: "old/name", status: 301, headers: {Location: "/repos/a/b/issues/1"}}]'
	run -0 repro triage -n 'old/name#1'
	change '.faults = [{match: "GET", status: 403, headers: {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "9999999999"}}]'
	GITHUB_TOKEN='' run -125 repro triage -n 'a/b#1'
	contains "$output" "set GITHUB_TOKEN"
	change '.faults = [{match: "issues/1", status: 500, times: 9}, {match: "issues/2", status: 410, message: "This issue was deleted"}]
		| .issues += [.issues[0] | .number = 4]'
	answers 125 triage -n 'a/b#'{1,2,3,4}
	equals "$(recorded '.finding.text // "read"' | grep -oE 'status [0-9]+|^read' | xargs)" "status 500 status 410 status 404 read"
	GITHUB_TOKEN=stale run -125 repro triage -n 'a/b#4'
	contains "$output" "Bad credentials"
}

@test "the token goes to no other host" {
	serve_github '[]'
	local elsewhere=$GITHUB_API_URL heard=$ASKED
	serve_github '[{number: 1, body: "x"}]'
	change ".faults = [{match: \"GET\", status: 301, headers: {Location: \"$elsewhere/repos/a/b/issues/1\"}}]"
	run -125 repro triage -n 'a/b#1'
	contains "$output" "no other host"
	run -125 repro triage -n "$elsewhere/a/b/issues/1"
	[ ! -e "$heard" ]
	run -2 repro triage -n 'a/b#1' --api http://github.invalid
	contains "$output" unencrypted
}

# attach NAME...: make issue 1 a list of links to those files of the server.
attach() {
	local name body=
	for name; do body+="[$name]($GITHUB_API_URL/files/1/$name) "; done
	change ".issues[0].body = \"It raises ZeroDivisionError. $body\""
}

@test "an attached script runs with its modules, and is fetched without the token" {
	serve_github '[{number: 1}]'
	mkdir -p "${STATE%/*}/files" demo/parts
	printf '%s\n' 'from parts import maths' 'maths.share(0)' >demo/main.py
	printf '%s\n' 'def share(n):' '    return 1 // n' >demo/parts/maths.py
	python3 -m zipfile -c "${STATE%/*}/files/moved.zip" demo
	attach demo.zip
	change '.faults = [{match: "demo.zip", status: 302, headers: {Location: "/files/2/moved.zip"}}]'
	concludes confirmed 1 'a/b#1' -i "$PYTHON"
	contains "$(recorded '.case.repairs[]')" "from an attachment"
	equals "$(grep files/ "$ASKED" | xargs)" "GET /files/1/demo.zip None GET /files/2/moved.zip None"
	: >"$ASKED"
	answers 0 triage -n 'a/b#1' --no-attachments
	lacks "$(cat "$ASKED")" files/
}

@test "a file that is elsewhere, too large, absent or broken is only a note" {
	serve_github '[]'
	local elsewhere=$GITHUB_API_URL heard=$ASKED
	serve_github '[{number: 1}]'
	mkdir "${STATE%/*}/files"
	truncate -s 11M "${STATE%/*}/files/large.log"
	echo text >"${STATE%/*}/files/broken.zip"
	attach moved.py large.log absent.py broken.zip loop.py sixth.py
	change ".faults = [{match: \"moved\", status: 302, headers: {Location: \"$elsewhere/files/1/a.py\"}},
		{match: \"loop\", status: 302, times: 99, headers: {Location: \"/files/1/loop.py\"}}]"
	answers 0 triage -n 'a/b#1'
	equals "$(recorded '.notes[]' | grep -oE 'own host|larger|\b404\b|not a zip|redirected|first 5' | paste -sd,)" \
		"own host,larger,404,not a zip,redirected,first 5"
	change ".issues[0].body = \"$BODY ![]($elsewhere/files/1/a.png) ![]($GITHUB_API_URL/files/1/b.png)\""
	answers 0 triage -n 'a/b#1'
	lacks "$(cat "$ASKED")" b.png
	concludes confirmed 1 'a/b#1' -i "$PYTHON"
	equals "$(recorded '.notes[]' | grep -oE 'own host|\b404\b' | paste -sd,)" "own host,404"
	[ ! -e "$heard" ]
}

@test "a local issue's files come from its own folder, and a dry run downloads none" {
	serve_github '[]'
	mkdir -p report/.hidden
	printf '%s\n' 'import os' 'os.abort()' | tee outside.py >report/.hidden/a.py
	printf '%s\n' 'import os' 'os.getpid()' >'report/my script.py'
	ln -s ../outside.py report/link.py
	printf '[a](%s)\n' ../outside.py "$PWD/outside.py" link.py .hidden/a.py "$GITHUB_API_URL/files/1/a.py" >report/issue.md
	answers 0 triage -n report/issue.md
	equals "$(recorded '.notes[]' | grep -c 'no such file of its own') $(recorded '.notes[]' | grep -c 'downloads nothing')" "4 1"
	lacks "$record" abort
	[ ! -e "$ASKED" ]
	echo '[a](./my%20script.py)' >report/issue.md
	answers 0 triage -n report/issue.md
	contains "$(recorded .case.script)" getpid
	HOME=$PWD/report answers 0 triage -n report/issue.md
	lacks "$record" getpid
	run -2 repro triage -n report/issue.md --date 2024-02-30
	run -2 repro triage -n 'a/b#1' --date 2024-02-03
}

@test "--post adds one comment and then edits it, whoever else writes the mark" {
	serve_github "[{number: 1, body: \"$BODY\", thread: [{id: 1, user: {login: \"other\"}, body: \"<!-- repro-triage --> mine\"}]}]"
	concludes confirmed 1 'a/b#1' -i "$PYTHON"
	lacks "$(cat "$ASKED")" POST
	local workflow
	for workflow in false true; do
		change ".actions = $workflow | .issues[0].thread |= .[:1]"
		concludes confirmed 1 'a/b#1' -i "$PYTHON" --post
		equals "$(recorded .posted.action) $(jq -r '.issues[0].thread[1].body' "$STATE")" "created $reply"
		concludes confirmed 1 'a/b#1' -i "$PYTHON" --post --lang zh
		equals "$(recorded .posted.action) $(jq -c '.issues[0].thread | [length, .[0].body[-4:]]' "$STATE")" 'updated [2,"mine"]'
	done
	concludes confirmed 1 'a/b#1' -i "$PYTHON" --post --lang zh
	equals "$(recorded .posted.action)" unchanged
	change '.issues[0].thread = [] | .faults = [{match: "POST", status: 502}]'
	concludes confirmed 125 'a/b#1' -i "$PYTHON" --post
	equals "$(recorded .posted.action) $(grep -c POST "$ASKED")" "failed 1"
	DOCKER_HOST=unix:///absent concludes unknown 125 'a/b#1' --engine docker --post
	equals "$(grep -c POST "$ASKED")" 1
}

@test "a transferred issue is read, and answered, where it now is" {
	serve_github "[{number: 7, body: \"another issue\"}, {number: 1, repository: \"c/d\", body: \"and another\"},
		{number: 7, repository: \"c/d\", was: \"a/b#1\", body: null, thread: [{id: 1, user: {login: \"reporter\"}, body: \"$BODY\"}]}]"
	concludes confirmed 1 'a/b#1' -i "$PYTHON" --post
	equals "$(recorded '.issue | "\(.name) \(.repository) \(.number)"') $(recorded .posted.action)" "c/d#7 c/d 7 created"
	concludes confirmed 1 'a/b#1' -i "$PYTHON" --post --lang zh
	equals "$(recorded .posted.action) $(jq -c '[.issues[].thread | length]' "$STATE")" "updated [0,0,2]"
	equals "$(jq -r '.issues[2].thread[1].body' "$STATE")" "$reply"
}

@test "an issue that is transferred during the runs still gets its answer" {
	serve_github "[{number: 7, repository: \"c/d\", was: \"a/b#1\", moving: true, body: \"$BODY\"}]"
	concludes confirmed 1 'a/b#1' -i "$PYTHON" --post
	equals "$(recorded .posted.action) $(grep POST "$ASKED")" "created POST /repos/c/d/issues/7/comments Bearer sesame"
}

@test "comments are asked of the operator's API, whatever host their address names" {
	serve_github '[]'
	local elsewhere=$GITHUB_API_URL heard=$ASKED
	serve_github "[{number: 7, repository: \"c/d\", was: \"a/b#1\", thread: [{id: 1, user: {login: \"reporter\"}, body: \"$BODY\"}]}]"
	change ".public = \"$elsewhere\""
	concludes confirmed 1 'a/b#1' -i "$PYTHON" --post
	equals "$(recorded .posted.action)" created
	[ ! -e "$heard" ]
}

# consent [ADDED_NOW_BY]: run that step of the shipped workflow for a/b#1, as a runner would, and print its output.
consent() {
	sed -n '/id: labeler/,/^  triage:/p' "$LAB_SOURCE/contrib/triage.yml" | sed -n '/run: |/,$s/^          //p' >step.sh
	: >outputs
	ADDED_NOW_BY=${1:-} LABEL=needs-repro NUMBER=1 GITHUB_REPOSITORY=a/b GITHUB_OUTPUT=outputs no_proxy='*' \
		bash -eo pipefail step.sh >&2 || echo failed
	cat outputs
}

# label_history EVENTS: a jq list, in which by(LOGIN; EVENT) is something done to the workflow's label.
label_history() {
	change "def by(login; event): {event: event, actor: {login: login}, label: {name: \"Needs-Repro\"}}; .issues[0].events = $1"
}

@test "the workflow takes a label for consent only from someone who may triage" {
	serve_github '[{number: 1}]'
	change '.roles = {helper: "triage", owner: "admin"}'
	equals "$(consent reporter) $(consent 'github-actions[bot]')" "given=false given=false"
	equals "$(consent helper) $(consent owner)" "given=true given=true"

	# For an edit or a comment, the issue's history says who added it.
	equals "$(consent)" given=false
	label_history '[by("reporter"; "labeled"), (by("owner"; "labeled") | .label.name = "bug")]'
	equals "$(consent)" given=false
	label_history '[by("owner"; "labeled"), by("owner"; "unlabeled")]'
	equals "$(consent)" given=false
	label_history '[by("reporter"; "labeled"), (range(199) | {event: "renamed"}), by("helper"; "unlabeled"), by("helper"; "labeled")]'
	equals "$(consent)" given=true
	label_history '[by("owner"; "labeled"), (range(99) | {event: "renamed"}), by("owner"; "unlabeled"), by("reporter"; "labeled")]'
	equals "$(consent)" given=false

	# Half a history, or no answer about the role, is no consent.
	change '.faults = [{match: "page=2", status: 403}]'
	equals "$(consent)" failed
	change '.faults = [{match: "permission", status: 403}]'
	equals "$(consent owner)" failed
}
