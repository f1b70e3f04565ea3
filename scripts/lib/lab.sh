# shellcheck shell=bash
# The lab: a private Docker engine and a loopback registry of test images.
# Sourced by the scripts and by tests that need an engine of their own.

# shellcheck source=scripts/lib/install.sh
. "$(dirname "${BASH_SOURCE[0]}")/install.sh"

# wait_until SECONDS COMMAND...
wait_until() {
	local end=$((SECONDS + $1))
	shift
	until "$@" >/dev/null 2>&1; do
		[ "$SECONDS" -lt "$end" ] || return 1
		sleep 0.1
	done
}

is_gone() {
	[ ! -e "/proc/$1" ] || grep -q '^State:.Z' "/proc/$1/status"
}

engine_answers() {
	curl -sf --noproxy '*' --max-time 5 --unix-socket "$1" http://engine/_ping >/dev/null
}

# engine_start DIR [OPTIONS...]: a dockerd that keeps everything, its socket too, in DIR.
# DIR/daemon.json is its configuration, if the caller has made one. It gets a bridge of its own,
# because with --bridge=none dockerd deletes docker0, which belongs to the machine's engine.
engine_start() {
	local dir=$1 bridge
	mkdir -p "$dir"
	if [ ! -e "$dir/bridge" ]; then
		bridge=repro$RANDOM
		as_root ip link add "$bridge" type bridge || return
		echo "$bridge" >"$dir/bridge"
		# Link-local, so that it hides no route to a real host.
		as_root ip address add "169.254.$((RANDOM % 100 + 20)).1/24" dev "$bridge"
	fi
	bridge=$(cat "$dir/bridge")
	[ -e "$dir/daemon.json" ] || echo '{}' >"$dir/daemon.json"
	as_root env PATH="$PATH" setsid --fork dockerd --config-file "$dir/daemon.json" \
		--host "unix://$dir/docker.sock" --group "$(id -gn)" --pidfile "$dir/pid" \
		--data-root "$dir/data" --exec-root "$dir/exec" \
		--containerd-namespace "$bridge" --containerd-plugins-namespace "$bridge-plugins" \
		--bridge "$bridge" --iptables=false --ip-forward=false --ip-masq=false "${@:2}" \
		</dev/null >>"$dir/log" 2>&1 3>&-
	wait_until 40 engine_answers "$dir/docker.sock"
}

# engine_restart DIR: after it was killed. Its containerd dies with it, and a zombie's pid would pass for alive.
engine_restart() {
	wait_until 20 is_gone "$(as_root cat "$1/exec/containerd/containerd.pid" 2>/dev/null || echo 0)" || true
	as_root rm -f "$1/pid" "$1/exec/containerd/containerd.pid"
	engine_start "$1"
}

stop_server() {
	local pid
	if pid=$(as_root cat "$1/pid" 2>/dev/null) && as_root kill "$pid" 2>/dev/null; then
		wait_until 30 is_gone "$pid" || as_root kill -9 "$pid"
	fi
}

# engine_stop DIR: stop the server that was started there, and remove DIR.
engine_stop() {
	local dir=$1
	stop_server "$dir"
	[ ! -e "$dir/bridge" ] || as_root ip link delete "$(cat "$dir/bridge")"
	findmnt --list --noheadings --output TARGET | awk -v dir="$dir/" 'index($0, dir) == 1' |
		sort -r | while read -r mount; do as_root umount --lazy "$mount"; done
	as_root rm -rf --one-file-system "$dir"
}

free_port() {
	python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# registry_start DIR STORAGE: sets LAB_REGISTRY, and leaves the pid in DIR/pid.
registry_start() {
	local dir=$1
	mkdir -p "$dir" "$2"
	LAB_REGISTRY=127.0.0.1:$(free_port)
	cat >"$dir/config.yml" <<-END
		version: 0.1
		log: {level: error, accesslog: {disabled: true}}
		storage: {filesystem: {rootdirectory: "$2"}}
		http: {addr: "$LAB_REGISTRY"}
	END
	"$LAB_CACHE/docker-registry/usr/bin/docker-registry" serve "$dir/config.yml" </dev/null >"$dir/log" 2>&1 3>&- &
	echo $! >"$dir/pid"
	wait_until 20 curl -s --noproxy '*' "http://$LAB_REGISTRY/v2/"
}

# Killing `unshare` kills its PID namespace, and with that every process and mount of the node.
cluster_stop() {
	local own
	as_root kill -9 "$(cat "$1/pid")" || true
	while read -r own; do
		wait_until 30 as_root find "$own" -depth -type d -delete
	done <"$1/cgroups"
	as_root rm -rf --one-file-system "$1"
}

lab_stop() {
	local server
	[ ! -e "$LAB_DIR/registry/pid" ] || kill "$(cat "$LAB_DIR/registry/pid")"
	for server in engine engine-2 engine-3 engine-tls engine-new engine-remap podman podman-5 sshd; do
		[ ! -e "$LAB_DIR/$server" ] || engine_stop "$LAB_DIR/$server"
	done
	[ ! -e "$LAB_DIR/cluster" ] || cluster_stop "$LAB_DIR/cluster"
	rm -rf "$LAB_DIR"
}

# Sets LAB_ENGINE to `private`, `running` or `none`, and DOCKER_HOST to match.
lab_find_engine() {
	local running=${DOCKER_HOST:-unix:///var/run/docker.sock}
	if [ "${LAB_ENGINE:-}" = none ]; then
		DOCKER_HOST=unix://$LAB_DIR/absent.sock
	elif [ "${LAB_ENGINE:-}" != running ] && as_root true && engine_start "$LAB_DIR/engine"; then
		LAB_ENGINE=private DOCKER_HOST=unix://$LAB_DIR/engine/docker.sock
	elif engine_answers "${running#unix://}"; then
		LAB_ENGINE=running DOCKER_HOST=$running
	else
		LAB_ENGINE=none
		[ ! -e "$LAB_DIR/engine/log" ] || tail -n 5 "$LAB_DIR/engine/log" >&2
	fi
	export LAB_ENGINE DOCKER_HOST
}

lab_make_folder() {
	# Short, as a socket's path is; on disk, as images are large.
	LAB_DIR=$(mktemp -d /var/tmp/repro.XXXXXX)
	export LAB_DIR
	trap lab_stop EXIT
}

# lab_serve_images SET...: a registry, at LAB_REGISTRY, with those sets of tests/lab/images.ini.
lab_serve_images() {
	install_image_tools
	registry_start "$LAB_DIR/registry" "$LAB_CACHE/registry"
	export LAB_REGISTRY
	flock "$LAB_CACHE/building" "$LAB_CACHE/tools/bin/python" \
		"$LAB_SOURCE/tests/lab/build_images.py" \
		--registry "$LAB_REGISTRY" --cache "$LAB_CACHE/layers" "$@"
}

# lab_start SET...: an engine and that registry. Both stop when the shell exits.
lab_start() {
	lab_make_folder
	lab_find_engine
	install_python_tools
	fetch_uv_wheel
	[ "$LAB_ENGINE" = none ] || lab_serve_images "$@"
}
