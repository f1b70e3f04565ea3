#!/usr/bin/env bats
# Installing repro, and using it with the source gone.
# shellcheck disable=SC2016 # expanded by the inner shells

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a clone builds with clang, installs, triages the demo's issue with the clone gone, and uninstalls" {
	git clone --quiet "file://$LAB_SOURCE" clone
	local make=(make -s -j"$(nproc)" -C clone CC=clang-14 WERROR=1 PREFIX=/opt/r "DESTDIR=$PWD/my root")
	"${make[@]}" install
	mv clone gone
	cp "$LAB_SOURCE/docs/examples/brightness.md" .
	REPRO="$PWD/my root/opt/r/bin/repro" concludes regression 1 brightness.md
	equals "$(find "my root" -name '*repro*' -type f -size +0 | wc -l)" 5
	mv gone clone
	"${make[@]}" uninstall
	equals "$(find "my root" -type f)" ""
}

@test "the Debian package installs, and triages the demo's issue with the checkout gone" {
	local package
	package=$("$LAB_SOURCE/scripts/package" "$PWD")
	contains "$(dpkg-deb --field "$package" Depends)" libmd4c0
	cp "$LAB_SOURCE/docs/examples/brightness.md" .
	# Over a throwaway layer, so that the machine stays as it is.
	mkdir ../layers
	run -1 as_root unshare --mount env "DOCKER_HOST=$DOCKER_HOST" "XDG_CONFIG_HOME=$XDG_CONFIG_HOME" sh -ec '
		mount -t tmpfs tmpfs ../layers
		for top in /usr /var/lib/dpkg /var/cache /var/log; do
			mkdir -p "../layers$top/upper" "../layers$top/work"
			mount -t overlay overlay -o "lowerdir=$top,upperdir=$PWD/../layers$top/upper,workdir=$PWD/../layers$top/work" "$top"
		done
		mount -t tmpfs tmpfs "$1"
		dpkg --install "$0" >/dev/null || exit 9
		export XDG_DATA_HOME=$PWD/../layers/data XDG_CACHE_HOME=$PWD/../cache-of-root
		/usr/bin/repro --version
		trap "/usr/bin/repro gc" EXIT
		/usr/bin/repro triage brightness.md' "$package" "$LAB_SOURCE"
	as_root rm -rf ../cache-of-root
	contains "$output" "repro $(dpkg-deb --field "$package" Version)"
	contains "$output" "regression: a regression between numpy 1.26.4 and 2.0.0"
	[ ! -e /usr/bin/repro ]
}

@test "the guest cross-builds for aarch64" {
	make -s -C "$LAB_SOURCE" guest CC=aarch64-linux-gnu-gcc WERROR=1 "BUILD=$PWD/arm"
	equals "$(readelf --file-header arm/repro-guest arm/repro-preload.so | grep -c AArch64)" 2
}

@test "the manual page has every option of every command, and no warning" {
	repro manual >repro.1
	run -0 groff -man -ww -z repro.1
	equals "$output" ""
	groff -man -Tascii -P-cbou repro.1 >page
	local command option
	for command in $(repro completion words -- '' | cut -f1); do
		contains "$(cat page)" "repro $command"
		for option in $(repro "$command" --help | grep -oE '^  (-., )?--[a-z-]+' | grep -oE -- '--.*'); do
			grep -q -- "$option" page
		done
	done
}

# What each shell offers for a line.
in_bash() {
	COMP_LINE=$1 COMP_POINT=${#1} bash -c 'source <(repro completion bash); _repro repro; printf "%s\n" "${COMPREPLY[@]}"'
}

in_fish() {
	fish --no-config -c 'repro completion fish | source; complete --do-complete $argv[1]' "$1" | cut -f1
}

# Typed at a real prompt, so the answer is the line that results.
in_zsh() {
	zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
		zpty -w shell "autoload compinit; compinit -uD; source <(repro completion zsh); PS1="
		zpty -w shell "$1"$'\''\t\x01'\''"echo >typed "
		repeat 100 { [[ -s typed ]] && break; zpty -rt shell >/dev/null; sleep 0.1 }' zsh "$1"
	awk '{print $NF}' typed && rm typed
}

@test "bash, zsh and fish complete commands, options, values and the user's own images" {
	PATH=${REPRO%/*}:$PATH
	printf '[team-image]\nimage = team/x:1\n' >images.conf
	local shell
	for shell in bash fish zsh; do
		equals "$("in_$shell" 'repro tri')" triage
		equals "$("in_$shell" 'repro run a.py --expect-ha')" --expect-hang
		equals "$("in_$shell" 'repro run a.py -i team')" team-image
		equals "$("in_$shell" 'repro gc --engine k')" kubernetes
		equals "$("in_$shell" 'repro images pull paddle-2.6.2-c')" paddle-2.6.2-cpu
	done
	equals "$(in_bash 'repro run --image=team')" team-image
	equals "$(in_fish 'repro run imag')" images.conf
}

@test "check-machine reports what a registry and a machine really have" {
	needs_no_gpu
	run -1 "$LAB_SOURCE/scripts/check-machine" catalog python-3.11 python-3.15
	equals "$(awk '{print $1, $2}' <<<"$output" | xargs)" "ok python-3.11 FAILED python-3.15"
	run -1 "$LAB_SOURCE/scripts/check-machine" gpu paddle-2.6.2-gpu
	contains "$output" "no NVIDIA GPU"
}
