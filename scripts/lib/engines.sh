# shellcheck shell=bash
# The other ways to an engine that the contract suite runs on. Needs lab_start first.
# Each function sets up a subshell for its way; lab_stop ends what they start.

# serve NAME COMMAND...: start it as root, and leave its pid where lab_stop looks.
serve() {
	mkdir -p "$LAB_DIR/$1"
	# shellcheck disable=SC2016 # expanded by that shell
	as_root setsid --fork sh -c 'echo $$ >"$0/pid"; exec "$@"' "$LAB_DIR/$1" "${@:2}" \
		</dev/null >"$LAB_DIR/$1/log" 2>&1
}

# certificate NAME OPENSSL-OPTIONS...
certificate() {
	quietly openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
		-subj "/CN=$1" -out "$1.pem" -keyout "$1-key.pem" "${@:2}"
}

reach_docker() {
	:
}

reach_tls() {
	local port
	port=$(free_port)
	install_packages openssl
	export DOCKER_HOST=tcp://127.0.0.1:$port DOCKER_TLS_VERIFY=1 DOCKER_CERT_PATH=$LAB_DIR/certificates
	mkdir "$DOCKER_CERT_PATH"
	(
		cd "$DOCKER_CERT_PATH" || exit
		certificate ca
		certificate server -CA ca.pem -CAkey ca-key.pem -addext subjectAltName=IP:127.0.0.1
		certificate cert -CA ca.pem -CAkey ca-key.pem
		mv cert-key.pem key.pem
	)
	engine_start "$LAB_DIR/engine-tls" --host "$DOCKER_HOST" --tlsverify --tlscacert "$DOCKER_CERT_PATH/ca.pem" \
		--tlscert "$DOCKER_CERT_PATH/server.pem" --tlskey "$DOCKER_CERT_PATH/server-key.pem"
}

reach_ssh() {
	local dir=$LAB_DIR/sshd root=$LAB_CACHE/openssh-server port helper
	install_packages openssh-client libwrap0
	unpack_package openssh-server
	port=$(free_port)
	mkdir -p "$dir/bin"
	ssh-keygen -q -t ed25519 -N '' -f "$dir/host"
	ssh-keygen -q -t ed25519 -N '' -f "$dir/user"
	printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $dir/host" "AuthorizedKeysFile $dir/user.pub" \
		"PidFile none" "StrictModes no" "PasswordAuthentication no" \
		"SetEnv DOCKER_HOST=$DOCKER_HOST" >"$dir/config"
	# OpenSSH 9.8 and 10 split the server into three programs.
	for helper in Session Auth; do
		[ ! -e "$root/usr/lib/openssh/sshd-${helper,}" ] ||
			echo "Sshd${helper}Path $root/usr/lib/openssh/sshd-${helper,}" >>"$dir/config"
	done
	# sshd wants a user and a folder of its own; only it sees these.
	{
		cat /etc/passwd
		echo 'sshd:x:65533:65534::/run/sshd:/usr/sbin/nologin'
	} >"$dir/passwd"
	serve sshd unshare --mount sh -ec "mount --bind $dir/passwd /etc/passwd; mount -t tmpfs tmpfs /run
		mkdir /run/sshd; exec $root/usr/sbin/sshd -D -e -f $dir/config"
	printf '#!/bin/sh\nexec %s -F none -i %s -o UserKnownHostsFile=%s -o BatchMode=yes "$@"\n' \
		"$(command -v ssh)" "$dir/user" "$dir/known" >"$dir/bin/ssh"
	echo "[127.0.0.1]:$port $(cat "$dir/host.pub")" >"$dir/known"
	chmod +x "$dir/bin/ssh"
	PATH=$dir/bin:$PATH DOCKER_HOST=ssh://$(id -un)@127.0.0.1:$port
	wait_until 20 docker version
}

# What a current Docker does by default: the containerd image store, and 1,024 open files.
reach_new_docker() {
	local dir=$LAB_DIR/engine-new
	export DOCKER_HOST=unix://$dir/docker.sock
	[ ! -e "$dir" ] || return 0
	unpack_from_testing new-docker docker.io containerd
	install_from_conda podman podman=5.8.2 runc=1.4.1
	mkdir "$dir"
	echo '{"features": {"containerd-snapshotter": true}}' >"$dir/daemon.json"
	PATH=$LAB_CACHE/new-docker/usr/sbin:$LAB_CACHE/new-docker/usr/bin:$PATH engine_start "$dir" \
		--add-runtime "new=$LAB_CACHE/podman/bin/runc" --default-runtime new \
		--default-ulimit "nofile=1024:$(ulimit -Hn)" --cdi-spec-dir "$dir/cdi" --userland-proxy=false
}

# A daemon whose containers' users are not the host's.
reach_remapped() {
	local dir=$LAB_DIR/engine-remap
	export DOCKER_HOST=unix://$dir/docker.sock
	[ ! -e "$dir" ] || return 0
	mkdir -p "$dir/bin" "$dir/etc" "$dir/work"
	chmod 711 "$LAB_DIR"
	echo nobody:200000:65536 | tee "$dir/etc/subuid" >"$dir/etc/subgid"
	# Only this daemon sees those ranges.
	printf '#!/bin/sh\nexec unshare --mount sh -ec %s %s "$@"\n' \
		"'mount -t overlay -o lowerdir=/etc,upperdir=$dir/etc,workdir=$dir/work overlay /etc; exec \"\$0\" \"\$@\"'" \
		"$(command -v dockerd)" >"$dir/bin/dockerd"
	chmod +x "$dir/bin/dockerd"
	PATH=$dir/bin:$PATH engine_start "$dir" --userns-remap nobody:nogroup
}

# serve_podman NAME PROGRAM CONTAINERS-SETTINGS ENGINE-SETTINGS
serve_podman() {
	local dir=$LAB_DIR/$1
	export DOCKER_HOST=unix://$dir/podman.sock
	mkdir -p "$dir/cdi" "$dir/net" "$dir/home/.config/containers"
	echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$dir/home/.config/containers/policy.json"
	# Podman starts nothing on a host with hybrid cgroups without these.
	printf '%s\n' '[containers]' 'default_ulimits = ["nofile=1024:1024", "nproc=8192:8192"]' "$3" \
		'[network]' "network_config_dir = \"$dir/net\"" \
		'[engine]' 'runtime = "runc"' 'cgroup_manager = "cgroupfs"' 'events_logger = "file"' "$4" >"$dir/containers.conf"
	printf '[[registry]]\nlocation = "%s"\n%s = true\n' "$LAB_REGISTRY" insecure docker.io blocked \
		>"$dir/home/.config/containers/registries.conf"
	# Its monitor writes a file named "oom" into the folder that it runs in.
	serve "$1" env --chdir="$dir" HOME="$dir/home" CONTAINERS_CONF="$dir/containers.conf" \
		"$2" --root "$dir/root" --runroot "$dir/run" --tmpdir "$dir/tmp" --storage-driver overlay \
		system service --time 0 "$DOCKER_HOST"
	wait_until 20 test -S "$dir/podman.sock"
	as_root chown "$(id -u)" "$dir/podman.sock"
	wait_until 20 engine_answers "$dir/podman.sock"
}

# Debian's.
reach_podman() {
	install_packages podman runc
	serve_podman podman podman '' ''
}

reach_podman_5() {
	local prefix=$LAB_CACHE/podman
	export DOCKER_HOST=unix://$LAB_DIR/podman-5/podman.sock
	[ ! -e "$LAB_DIR/podman-5" ] || return 0
	install_from_conda podman podman=5.8.2 runc=1.4.1
	serve_podman podman-5 "$prefix/bin/podman" "seccomp_profile = \"$prefix/share/containers/seccomp.json\"" "
		lock_type = \"file\"
		conmon_path = [\"$prefix/bin/conmon\"]
		helper_binaries_dir = [\"$prefix/lib/podman\"]
		cdi_spec_dirs = [\"$LAB_DIR/podman-5/cdi\"]
		runtimes = { runc = [\"$prefix/bin/runc\"] }"
}

# No daemon, the system's own Python, and a user who is not root.
reach_bwrap() {
	export DOCKER_HOST=unix://$LAB_DIR/absent.sock
	[ "$(id -u)" = 0 ] || return 0
	chmod 711 "$LAB_DIR"
	install -m 755 "$REPRO" "$LAB_DIR/repro"
	printf '#!/bin/sh\nexec setpriv --reuid=4242 --regid=4242 --clear-groups env PATH=/usr/bin:/bin HOME=/nonexistent %s "$@"\n' \
		"$LAB_DIR/repro" >"$LAB_DIR/unprivileged"
	chmod +x "$LAB_DIR/unprivileged"
	export REPRO=$LAB_DIR/unprivileged
}
