# shellcheck shell=bash
# For tests of --system that use tests/lab/apt_server.py. It loads helpers.bash.
# shellcheck source=tests/helpers.bash
. "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

# Sets $APT, the server's address, and $SLIM, an image that trusts it and has /own for its source.
setup_file() {
	[ "$LAB_ENGINE" != none ] || return 0
	local folder=$BATS_FILE_TMPDIR codename
	codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	python3 "$LAB_SOURCE/tests/lab/apt_server.py" "$folder" "$codename" >"$folder/log" 2>&1 3>&- &
	echo $! >"$folder/pid"
	wait_until 30 test -s "$folder/port"
	APT=127.0.0.1:$(cat "$folder/port")
	export APT APT_REQUESTS=$folder/requests SLIM=localhost/slim:${APT#*:}
	derive "$SLIM" library/python:3.11-slim "rm -f /etc/apt/sources.list.d/*
		echo 'deb http://$APT/own $codename main' >/etc/apt/sources.list
		echo $(base64 -w0 "$folder/key.gpg") | base64 -d >/etc/apt/trusted.gpg.d/lab.gpg"
}

teardown_file() {
	[ "$LAB_ENGINE" != none ] || return 0
	kill "$(cat "$BATS_FILE_TMPDIR/pid")"
	docker rmi "$SLIM" >/dev/null
}

setup() {
	fresh_user
	needs_engine
	unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
	host_sources ""
	: >"$APT_REQUESTS"
	# So that the teardown runs `repro gc`.
	mkdir -p "$XDG_CACHE_HOME/repro/layers"
	script 'import subprocess' 'subprocess.run(["greet"], check=True)'
}

# host_sources LINE...: make those all that this machine's apt has.
host_sources() {
	local etc=$BATS_TEST_TMPDIR/apt
	mkdir -p "$etc"/{apt.conf.d,auth.conf.d,lists}
	printf '%s\n' "$@" >"$etc/sources.list"
	printf 'Dir::Etc "%s"; Dir::State::Lists "%s/lists"; Dir::Cache "%s";\n' "$etc" "$etc" "$etc" >"$etc/config"
	export APT_CONFIG=$etc/config
}

# The references of this user's copies of images.
copies() {
	repro gc --dry-run --json | jq -r '.[] | select(.kind == "system") | .name'
}
