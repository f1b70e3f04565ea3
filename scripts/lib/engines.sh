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

reach_podman() {
	local dir=$LAB_DIR/podman
	install_packages podman runc
	mkdir -p "$dir"
	# Podman starts nothing on a host with hybrid cgroups without these.
	printf '%s\n' '[containers]' 'default_ulimits = ["nofile=1024:1024", "nproc=8192:8192"]' '[engine]' \
		'runtime = "runc"' 'cgroup_manager = "cgroupfs"' 'events_logger = "file"' >"$dir/containers.conf"
	printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "$LAB_REGISTRY" >"$dir/registries.conf"
	export DOCKER_HOST=unix://$dir/podman.sock
	serve podman env CONTAINERS_CONF="$dir/containers.conf" CONTAINERS_REGISTRIES_CONF="$dir/registries.conf" \
		podman --root "$dir/root" --runroot "$dir/run" --tmpdir "$dir/tmp" --storage-driver overlay \
		system service --time 0 "$DOCKER_HOST"
	wait_until 20 test -S "$dir/podman.sock"
	as_root chown "$(id -u)" "$dir/podman.sock"
	wait_until 20 engine_answers "$dir/podman.sock"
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
