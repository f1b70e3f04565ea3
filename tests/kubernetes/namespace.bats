#!/usr/bin/env bats
# Namespaces with quotas, LimitRanges and other rules for pods.
# shellcheck disable=SC2030,SC2031,SC2119 # bats shares variables with its helpers, whose arguments are optional

# shellcheck source=tests/kubernetes/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# quota RESOURCE=AMOUNT,...
quota() {
	admin create quota lab --hard "$1"
	admin wait --for jsonpath='{.status.used}' quota/lab --timeout 30s
}

# limit_range ITEMS: in YAML, with commas between.
limit_range() {
	admin apply --filename - <<<"{apiVersion: v1, kind: LimitRange, metadata: {name: lab}, spec: {limits: [$1]}}"
}

# finding NAME: that line of the last `answers … doctor`.
finding() {
	recorded ".[] | select(.name == \"$1\") | \"\(.status): \(.text); \(.fix)\""
}

@test "pods meet a quota on every request and limit, and have a CPU limit only if they must" {
	script 'import six' '1 / 0'
	quota requests.cpu=4,requests.ephemeral-storage=1Gi,limits.ephemeral-storage=1Gi
	verdict reproduced --with six==1.16.0
	equals "$(cell .sandbox.millicpus)" null
	admin delete quota lab
	quota requests.cpu=800m,limits.cpu=8,requests.memory=2Gi,limits.memory=2Gi
	unset REPRO_KUBE_CPU REPRO_KUBE_MEMORY
	verdict reproduced --with six==1.16.0
	equals "$(cell '.sandbox | "\(.millicpus) \(.memory / 1048576)"')" "2000 1024"
}

@test "pods meet a LimitRange's minimum, maximum, default and ratio" {
	script 'import six' '1 / 0'
	limit_range '{type: Container, min: {cpu: 600m, memory: 256Mi, ephemeral-storage: 100Mi}, max: {memory: 768Mi},
		maxLimitRequestRatio: {cpu: 1100m, memory: 1, ephemeral-storage: 8}}, {type: Pod, max: {cpu: 1, ephemeral-storage: 2Gi}}'
	unset REPRO_KUBE_MEMORY
	verdict reproduced --with six==1.16.0
	equals "$(cell '.sandbox | "\(.millicpus) \(.memory / 1048576)"')" "659 768"
	answers 0 doctor
	contains "$(finding pod)" "ok: admitted with 768 MiB of memory, 2 GiB of disk, 0.6 CPU with a limit of 0.659"

	# These defaults are below our request, and below the size of the guest.
	limit_range '{type: Container, default: {cpu: 500m, ephemeral-storage: 64Ki}}'
	unset REPRO_KUBE_CPU
	script 'print("ready")' 'import time' 'time.sleep(100)'
	start_in_background --memory 1G
	equals "$(pods '.[-1].spec.containers[0].resources.limits | "\(.cpu) \(.["ephemeral-storage"])"')" "2 1073741824"
}

@test "--memory holds under a namespace's minimum, and is never lowered to its maximum" {
	limit_range '{type: Container, min: {memory: 1Gi}, max: {memory: 2Gi}}'
	script 'import time' 'hoard = b"x" * 400 * 2**20' 'time.sleep(3)'
	verdict not-reproduced
	verdict inconclusive --memory 128M
	because memory "128 MiB"
	verdict inconclusive --memory 3G
	because denied "maximum memory usage per Container is 2Gi"
}

@test "a CPU limit invents no hang and no timeout, and hides no real hang" {
	local work='while time.process_time() < 2: pass'
	script 'import time' "$work"
	verdict not-reproduced --expect-hang --timeout 6
	limit_range '{type: Container, max: {cpu: 200m}}'
	verdict inconclusive --expect-hang --timeout 6
	because limit "at its limit of 0.2 CPU"
	script 'import subprocess, sys' "subprocess.run([sys.executable, '-c', 'import time\n$work'], timeout=5)"
	verdict inconclusive
	because limit "may only have been slow"
	script 'import time' 'while time.process_time() < 0.4: pass' '1 / 0'
	verdict reproduced
	contains "$(cell '.notes[]')" "at its limit of 0.2 CPU"

	limit_range '{type: Container, max: {cpu: 4}}'
	script 'while True: pass'
	verdict reproduced --expect-hang --timeout 4
	equals "$(cell .sandbox.millicpus)" 4000
}

@test "doctor has a real pod admitted, and no node runs it" {
	admin delete --raw /api/v1/namespaces/repro/events >/dev/null
	answers 0 doctor
	contains "$(finding pod)" "ok: admitted with 1 GiB of memory, 0.1 CPU;"
	wait_until 20 is_empty
	equals "$(admin get events --output json | jq -c '[.items[].reason | select(test("Create|Schedul"))]')" '["SuccessfulCreate"]'
	limit_range '{type: Container, max: {memory: 512Mi}}'
	answers 125 doctor
	contains "$(finding pod)" "maximum memory usage per Container is 512Mi"
	admin delete limitrange lab
	REPRO_KUBE_RUNTIME_CLASS=absent answers 125 doctor
	contains "$(finding pod)" 'RuntimeClass "absent" not found'
	quota pods=1
	start_in_background_sleeping
	answers 0 doctor
	contains "$(finding pod)" "warning: the namespace's quota does not allow the pod"
}

@test "a role that may not list the namespace's rules still runs pods, and is told what it lacks" {
	grep -v limitranges "$LAB_SOURCE/contrib/kubernetes.yml" | admin apply --filename -
	script '1 / 0'
	verdict reproduced
	answers 0 doctor
	contains "$(finding role)" "warning: you may not list limitranges"
	quota limits.cpu=8
	answers 125 doctor
	contains "$(finding pod)" "must specify limits.cpu"
	contains "$(finding pod)" "contrib/kubernetes.yml applied again"
}
