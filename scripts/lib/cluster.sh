# shellcheck shell=bash
# A real one-node Kubernetes for the tests, with no way out of its own network. Needs lab_start first.

# kubeconfig TOKEN
kubeconfig() {
	cat <<-END
		apiVersion: v1
		kind: Config
		current-context: lab
		users: [{name: lab, user: {token: "$1"}}]
		clusters: [{name: lab, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $LAB_DIR/cluster/server.pem}}]
		contexts: [{name: lab, context: {cluster: lab, user: lab, namespace: repro}}]
	END
}

# The node is in a cgroup of its own in each hierarchy, and takes that for the root.
cluster_cgroups() {
	local top own
	findmnt --noheadings --raw --types cgroup,cgroup2 --output TARGET | while read -r top; do
		own=$top/${LAB_DIR##*/}
		as_root mkdir -p "$own"
		[ ! -e "$top/cpuset.cpus" ] || as_root sh -c "cat $top/cpuset.cpus >$own/cpuset.cpus; cat $top/cpuset.mems >$own/cpuset.mems"
		echo "$own"
	done
}

cluster_start() {
	local dir=$LAB_DIR/cluster programs=$LAB_CACHE/kubernetes/bin pid
	install_packages containerd containernetworking-plugins catatonit
	install_from_conda kubernetes kubernetes-{server,node,client}=1.34.3 etcd
	mkdir -p "$dir"/{bin,index/six}
	quietly "$LAB_CACHE/tools/bin/pip" download --no-deps --dest "$dir/index/six" six==1.16.0
	cp -r "$LAB_CACHE/uv" "$dir/index/"
	(cd "$dir" && certificate server -addext subjectAltName=IP:127.0.0.1,IP:10.200.0.1)
	openssl rand -hex 16 >"$dir/token"
	kubeconfig "$(cat "$dir/token")" >"$dir/admin.yml"
	cluster_cgroups >"$dir/cgroups"
	# shellcheck disable=SC2016 # expanded by that shell
	serve cluster sh -ec 'for own in $(cat "$0/cgroups"); do echo $$ >"$own/cgroup.procs"; done; exec "$@"' "$dir" \
		unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc \
		catatonit -- "$LAB_SOURCE/scripts/lib/node" "$dir" "$programs" "$LAB_REGISTRY" "$LAB_CACHE"
	wait_until 10 test -s "$dir/pid"
	pid=$(cat "$dir/pid")
	printf '#!/bin/sh\nexec %s nsenter --net --target %s %s/kubectl --cache-dir=%s/cache "$@"\n' \
		"$([ "$(id -u)" = 0 ] || echo sudo --preserve-env=HOME,KUBECONFIG,KUBERC)" "$pid" "$programs" "$dir" >"$dir/bin/kubectl"
	chmod +x "$dir/bin/kubectl"
	local admin=("$dir/bin/kubectl" --kubeconfig "$dir/admin.yml")
	wait_until 90 "${admin[@]}" wait --for condition=Ready node/node --timeout 1s || {
		tail -n 5 "$dir/log" "$dir"/*.log >&2
		return 1
	}
	quietly "${admin[@]}" apply --filename - <"$LAB_SOURCE/contrib/kubernetes.yml"
	wait_until 30 "${admin[@]}" get serviceaccount default
	kubeconfig "$("${admin[@]}" create token repro --duration 24h)" >"$dir/user.yml"
}

# As the documented role. The pods' package index is the cluster's own.
reach_kubernetes() {
	local dir=$LAB_DIR/cluster
	[ -e "$dir/user.yml" ] || cluster_start || return
	# shellcheck disable=SC2016 # expanded by that script
	printf '#!/bin/sh\ncommand=$1\nshift\nexec %s "$command" --engine kubernetes "$@"\n' "$REPRO" >"$dir/bin/repro"
	chmod +x "$dir/bin/repro"
	export PATH=$dir/bin:$PATH KUBECONFIG=$dir/user.yml REPRO_ELSEWHERE=$REPRO REPRO=$dir/bin/repro
	export REPRO_KUBE_CPU=100m REPRO_KUBE_MEMORY=1G REPRO_KUBE_WAIT=60
	export PIP_INDEX_URL=http://10.200.0.1:8080 PIP_TRUSTED_HOST=10.200.0.1 PIP_CONFIG_FILE=/dev/null
	unset PIP_EXTRA_INDEX_URL PIP_FIND_LINKS {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
}
