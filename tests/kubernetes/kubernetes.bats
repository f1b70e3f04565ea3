#!/usr/bin/env bats
# What only a cluster does. scripts/test runs the contract on it too.
# shellcheck disable=SC2030,SC2031,SC2119 # bats shares variables with its helpers, whose arguments are optional

# shellcheck source=tests/kubernetes/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "20 cells get the verdicts and the output that Docker gives them" {
	script 'import os, random' 'print(random.random(), os.urandom(4).hex())' 'exec(os.environ["DO"])'
	local all=(bug.py -i "$PYTHON" -i lab/python:3.7 -i lab/python:3.14 -i lab/numpy:2.0.0 --expect ZeroDivision --jobs 8
		--vary 'DO=pass,1/0,os.abort(),import absent,import numpy') each='"\(.verdict) \(.stdout) \(.environment.digest)"' there
	answers 1 matrix "${all[@]}"
	there=$(cells "$each")
	equals "$(cells .environment.engine | tr ' ' '\n' | uniq -c | xargs)" "20 kubernetes"
	REPRO=$REPRO_ELSEWHERE answers 1 matrix "${all[@]}" --engine docker
	equals "$there" "$(cells "$each")"
	equals "$(recorded '[.cells[].verdict] | unique | length')" 4
	wait_until 20 is_empty
}

@test "--system is refused before any pod starts" {
	script 'print(1)'
	verdict inconclusive --system g++
	because install "cannot add system packages"
	is_empty
}

@test "the cluster enforces no NetworkPolicy, and still only loopback is reached" {
	# With no variables, the probe has no preloaded library to stop it.
	script 'import os, sys' 'os.execve(sys.executable, [sys.executable, "probe.py"], {})'
	cat >probe.py <<-'END'
		import os, socket
		def reaches(kind):
		    try:
		        with socket.socket(socket.AF_INET, kind) as s:
		            s.settimeout(2)
		            try: s.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"")
		            except OSError: pass
		            s.sendto(b"x", ("10.200.0.1", 8080)) if kind == socket.SOCK_DGRAM else s.connect(("10.200.0.1", 8080))
		        return True
		    except OSError:
		        return False
		print(reaches(socket.SOCK_STREAM), reaches(socket.SOCK_DGRAM), os.path.exists("/var/run/secrets"))
	END
	verdict not-reproduced --network
	equals "$(cell '.stdout + (.sandbox.network | tostring)')" $'True True False\ntrue'
	local seed
	for seed in none 1; do
		verdict not-reproduced --seed "$seed"
		equals "$(cell '.stdout + (.sandbox | "\(.network) \(.isolation)")')" $'False False False\nfalse filter'
	done
	equals "$(cell '.seeding | "\(.entropy) \(.addresses)"')" "true false"
	script 'import socket' 'server = socket.create_server(("localhost", 0))' 'socket.create_connection(server.getsockname())' 'print("looped")' \
		'socket.create_connection(("10.200.0.1", 8080))'
	verdict inconclusive
	because network
	equals "$(cell .stdout)" looped
	script 'import urllib.request' 'urllib.request.urlopen("http://models.invalid/")'
	verdict inconclusive
	because network
}

@test "a pod that is deleted, or whose connection breaks, is run again, and not for ever" {
	script 'import time' 'print("ready")' 'time.sleep(4)' '1 / 0'
	start_in_background
	admin delete pods --all --wait=false
	finish_in_background
	equals "$status $(cell .verdict)" "1 reproduced"
	contains "$(cell '.notes[]')" "the pod was deleted"
	: >../output
	start_in_background
	as_root kill -9 "$(pgrep --parent "$client" --full attach)"
	finish_in_background
	equals "$status $(cell .verdict)" "1 reproduced"
	contains "$(cell '.notes[]')" "connection to the pod was lost"

	script 'import time' 'print("ready")' 'time.sleep(100)'
	: >../output
	start_in_background
	local round name
	for round in 1 2 3; do
		wait_until 60 sh -c "[ \$(grep -c ready ../output) = $round ]"
		name=$(pods 'map(select(.metadata.deletionTimestamp == null))[0].metadata.name')
		admin create --raw "/api/v1/namespaces/repro/pods/$name/eviction" --filename - \
			<<<"{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"$name\"}}"
	done
	finish_in_background
	because evicted Eviction
}

@test "two GPU cells queue for one GPU, and a GPU with no device is never a CPU run" {
	script 'print("ran")'
	verdict not-reproduced
	advertise_gpus 1
	"$REPRO" matrix bug.py -i "$PYTHON" --gpus 1 --vary A=1,2 --json >../record.json 2>../output 3>&- &
	client=$!
	started+=("$client")
	wait_until 30 has_pods 1 '.status.conditions[0].message // "" | contains("Insufficient nvidia.com/gpu")'
	finish_in_background
	advertise_gpus 0
	# Each was scheduled in its turn, and its guest found that the GPU is only advertised.
	equals "$(cells '.verdict + ":" + (.cause.text | contains("sandbox has 0 GPUs") | tostring)')" "inconclusive:true inconclusive:true"
}

@test "what keeps a pod from starting is inconclusive, with its cause" {
	script 'print("ran")'
	gives inconclusive bug.py -i lab/absent:1
	because pull "not found"
	verdict not-reproduced
	export REPRO_KUBE_WAIT=5
	REPRO_KUBE_NODE_SELECTOR=pool=none verdict inconclusive
	because unschedulable selector
	admin taint node node lab=only:NoSchedule
	verdict inconclusive
	because unschedulable taint
	REPRO_KUBE_WAIT=60 REPRO_KUBE_TOLERATIONS=lab=only:NoSchedule REPRO_KUBE_PULL_SECRET=login start_in_background_sleeping
	equals "$(pods '.[-1].spec.imagePullSecrets[0].name')" login
	admin taint node node lab-
	REPRO_KUBE_NAMESPACE=default gives inconclusive bug.py -i "$PYTHON"
	because denied "cannot create"
	verdict inconclusive --mount /usr:/data
	because workspace mount
	kill -INT "$client"
	wait_until 30 is_empty
	admin create quota small --hard requests.memory=100Mi
	wait_until 30 sh -c "kubectl --kubeconfig $LAB_DIR/cluster/admin.yml get quota small | grep -q 0/100Mi"
	REPRO_KUBE_WAIT=60 verdict inconclusive
	because quota "exceeded quota"
	REPRO_KUBE_TTL=soon verdict inconclusive
	because engine REPRO_KUBE_TTL
}

@test "after kill -9, the deadline and the time to live leave nothing" {
	export REPRO_KUBE_TTL=2
	start_in_background_sleeping
	kill -9 "$client"
	wait_until 40 is_empty
	REPRO_KUBE_WAIT=4 REPRO_KUBE_NODE_SELECTOR=pool=none "$REPRO" run bug.py -i "$PYTHON" 3>&- &
	client=$!
	wait_until 10 has_pods 1 true
	kill -9 "$client"
	wait_until 40 is_empty
	run ! pgrep --full "$LAB_CACHE/kubernetes/bin/kubectl"
}

@test "doctor names what the role lacks, and gc removes only Jobs that have ended" {
	run -0 repro doctor
	contains "$output" "Kubernetes v1.34.3 at lab, namespace repro"
	REPRO_KUBE_NAMESPACE=default run -125 repro doctor
	contains "$output" "create pods/attach"
	contains "$output" "namespace default"
	export REPRO_KUBE_TTL=1h
	start_in_background_sleeping
	equals "$(repro gc --dry-run --json | jq '[.[] | select(.kind == "container")] | length')" 0
	kill -9 "$client"
	admin wait --for condition=Complete jobs --all --timeout 30s
	equals "$(repro gc --json | jq -c '[.[] | select(.kind == "container") | .outcome]')" '["removed"]'
	wait_until 20 is_empty
}

@test "a kuberc changes nothing that repro asks of kubectl" {
	export HOME=$BATS_TEST_TMPDIR/home REPRO_KUBE_TTL=1h
	mkdir -p "$HOME/.kube"
	cat >"$HOME/.kube/kuberc" <<-'END'
		apiVersion: kubectl.config.k8s.io/v1beta1
		kind: Preference
		defaults:
		  - {command: delete, options: [{name: interactive, default: "true"}]}
		  - {command: attach, options: [{name: tty, default: "true"}]}
		  - {command: version, options: [{name: client, default: "true"}]}
	END
	# On a terminal, these two bytes are kubectl's keys for detaching.
	printf 'a\x10\x11b' >keys
	script 'print(open("keys", "rb").read().hex())'
	verdict not-reproduced
	equals "$(cell .stdout)" 61101162
	wait_until 20 is_empty
	contains "$(repro doctor)" "Kubernetes v1.34.3"
	start_in_background_sleeping
	kill -9 "$client"
	admin wait --for condition=Complete jobs --all --timeout 30s
	equals "$(repro gc --json | jq -c '[.[] | select(.kind == "container") | .outcome]')" '["removed"]'
	wait_until 20 is_empty
}

@test "a GPU run gets onto tainted GPU nodes, its pull and its installation too, and a CPU script does not" {
	script 'import six'
	advertise_gpus 1
	admin taint node node nvidia.com/gpu=present:NoSchedule
	REPRO_KUBE_WAIT=20 verdict inconclusive --gpus 1 --with six==1.16.0
	advertise_gpus 0
	# Only the last pod's guest can have found that the GPU is merely advertised.
	because gpu "sandbox has 0 GPUs"
	REPRO_KUBE_WAIT=5 verdict inconclusive
	because unschedulable taint
}

# in_pod SCRIPT [FIELDS]: run that shell script in a pod of the documented service account, and print its log.
# The pod has repro, kubectl and this machine's libraries. The lab has no Services, so it is told the API's own address.
in_pod() {
	admin label --overwrite namespace repro pod-security.kubernetes.io/{enforce,warn}=privileged >&2
	jq --null-input --arg script "$1" --arg image "$LAB_REGISTRY/lab/base:1" --arg registry "$LAB_REGISTRY" \
		--arg repro "$REPRO_ELSEWHERE" --arg kubectl "$LAB_CACHE/kubernetes/bin/kubectl" --argjson fields "${2:-null}" '
		{usr: ["/usr", "/usr"], repro: [$repro, "/tools/repro"], kubectl: [$kubectl, "/tools/kubectl"]} as $mounts
		| {apiVersion: "v1", kind: "Pod", metadata: {name: "client"}, spec: ($fields + {
			serviceAccountName: "repro", restartPolicy: "Never",
			volumes: [$mounts | to_entries[] | {name: .key, hostPath: {path: .value[0]}}],
			containers: [{name: "client", image: $image, workingDir: "/tmp", command: ["sh", "-c", $script + "; true"],
				volumeMounts: [$mounts | to_entries[] | {name: .key, mountPath: .value[1], readOnly: true}],
				env: [{PATH: "/tools:/usr/bin", IMAGE: "\($registry)/library/python:3.11-slim", REPRO_KUBE_CPU: "100m",
					KUBERNETES_SERVICE_HOST: "10.200.0.1", KUBERNETES_SERVICE_PORT: "6443"}
					| to_entries[] | {name: .key, value}]}]})}' | admin create --filename - >&2
	admin wait --for jsonpath='{.status.phase}'=Succeeded pod/client --timeout 120s >&2
	admin logs client
	admin delete pod client >&2
}

@test "inside a pod, repro uses the pod's own login and namespace" {
	local log
	# shellcheck disable=SC2016 # expanded in the pod
	log=$(in_pod 'mkdir work && cd work && echo "1 / 0" >bug.py
		repro run bug.py --engine kubernetes --image "$IMAGE" --memory 1G --expect ZeroDivision; echo "run: $?"
		repro gc --engine kubernetes; echo "gc: $?"
		KUBECONFIG=/mistyped repro run bug.py --engine kubernetes --image "$IMAGE"; echo "mistyped: $?"')
	equals "$(grep -E '^(run|gc|mistyped): ' <<<"$log" | xargs)" "run: 1 gc: 0 mistyped: 125" || fail "$log"
	wait_until 20 is_empty
	log=$(in_pod 'repro doctor --engine kubernetes' '{"automountServiceAccountToken": false}')
	contains "$log" "no service-account token"
}

@test "a Python that only root can reach is never replaced by another" {
	local name=moving/t$RANDOM$RANDOM:1
	derive "$LAB_REGISTRY/$name" library/python:3.11-slim 'python -m venv --without-pip /root/env' \
		'ENV PATH=/root/env/bin:/usr/local/bin:/usr/bin:/bin'
	docker push --quiet "$LAB_REGISTRY/$name"
	script pass
	gives inconclusive bug.py --image "$name"
	because permission /root/env/bin/python
}

@test "with a claim for the package store, only the first pod installs, and gc empties it" {
	local folder=/var/lib/store
	admin apply --filename - <<-END
		{apiVersion: v1, kind: PersistentVolume, metadata: {name: store}, spec: {capacity: {storage: 1Gi},
		  accessModes: [ReadWriteMany], hostPath: {path: $folder}, claimRef: {name: store, namespace: repro}}}
		---
		{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: store}, spec: {volumeName: store,
		  accessModes: [ReadWriteMany], storageClassName: "", resources: {requests: {storage: 1Gi}}}}
	END
	folder=$LAB_DIR/cluster/private$folder
	as_root install -d -o 65534 "$folder"
	export REPRO_KUBE_STORE_CLAIM=store
	script 'import os, six' 'print(len(os.listdir("/opt/repro-packages/trees")), os.access(six.__file__, os.W_OK))'
	verdict not-reproduced --with six==1.16.0
	equals "$(cell .stdout)" "1 False"
	PIP_INDEX_URL=http://127.0.0.1:1/ verdict not-reproduced --with six==1.16.0
	as_root find "$folder" -name six.py -exec truncate --size 0 {} +
	verdict not-reproduced --with six==1.16.0
	equals "$(as_root find "$folder" -name six.py -size +0 | wc -l)" 2
	repro gc --engine kubernetes
	equals "$(as_root find "$folder" -name six.py)" ""
}
