# shellcheck shell=bash
# Loaded by the tests of this folder. scripts/test provides the cluster.
# shellcheck disable=SC2119 # the helpers' arguments are optional

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

admin() {
	KUBERC=off kubectl --kubeconfig "$LAB_DIR/cluster/admin.yml" "$@"
}

pods() {
	admin get pods --output json | jq -r ".items | $1"
}

is_empty() {
	[ "$(admin get jobs,pods,configmaps,secrets --output name)" = configmap/kube-root-ca.crt ]
}

has_pods() {
	[ "$(pods "map(select($2)) | length")" = "$1" ]
}

advertise_gpus() {
	admin patch node node --subresource status --type merge --patch "{\"status\": {\"capacity\": {\"nvidia.com/gpu\": \"$1\"}, \"allocatable\": {\"nvidia.com/gpu\": \"$1\"}}}"
}

start_in_background_sleeping() {
	script 'import time' 'print("ready")' 'time.sleep(100)'
	start_in_background
}

# Put the namespace, the role and the node back as they were.
teardown() {
	[ ${#started[@]} = 0 ] || kill "${started[@]}" 2>/dev/null || true
	admin delete jobs,pods,resourcequotas,limitranges --all --cascade=foreground >/dev/null
	admin patch node node --patch '{"spec": {"taints": []}}' >/dev/null
	admin apply --filename - <"$LAB_SOURCE/contrib/kubernetes.yml" >/dev/null
}
