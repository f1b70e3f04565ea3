#!/usr/bin/env bats
# Engines as people have them: finding one, logging in to a registry, and its variants.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_engine
	export DOCKER_CONFIG=$BATS_TEST_TMPDIR/docker
	mkdir "$DOCKER_CONFIG"
	script pass
}

last_create() {
	jq -c "select(.path | contains(\"containers/create\")) | .body | $1" "$REQUESTS" | tail -n 1
}

@test "DOCKER_HOST outranks DOCKER_CONTEXT, which outranks the current context" {
	local host=$DOCKER_HOST
	unset DOCKER_HOST
	docker context create good --docker "host=$host"
	docker context create bad --docker "host=unix://$PWD/absent.sock"
	docker context use good
	verdict not-reproduced --engine docker
	DOCKER_CONTEXT=bad verdict inconclusive --engine docker
	because engine absent.sock
	DOCKER_CONTEXT=bad DOCKER_HOST=$host verdict not-reproduced --engine docker
	DOCKER_CONTEXT=none verdict inconclusive
	because engine "no Docker context 'none'"
}

@test "a remote engine that is down is never replaced by a local run" {
	DOCKER_HOST=tcp://127.0.0.1:1 verdict inconclusive
	because engine 127.0.0.1:1
	DOCKER_HOST=ssh://-oProxyCommand=x verdict inconclusive
	because engine "not the address of an engine"
	DOCKER_HOST=ssh://me:hunter22@127.0.0.1:1 verdict inconclusive
	lacks "$record" hunter22
}

@test "a private registry is reached with the login of a file or a helper" {
	local open=$LAB_REGISTRY name=private/t$RANDOM
	# The bcrypt hash of the password below.
	# shellcheck disable=SC2016
	echo 'me:$2b$04$sjl6UZ.7kpZmwt/LRGq.KOFObkWnT0f549txHjY0Bp7V5xjOd5MUq' >../htpasswd
	REGISTRY_AUTH_HTPASSWD_REALM=lab REGISTRY_AUTH_HTPASSWD_PATH=$BATS_TEST_TMPDIR/htpasswd \
		registry_start "$BATS_TEST_TMPDIR/registry" "$LAB_CACHE/registry"
	started+=("$(cat ../registry/pid)")
	LAB_REGISTRY=$open publish "$name:1" one
	LAB_REGISTRY=$open publish "$name:2" two
	gives inconclusive --image "$LAB_REGISTRY/$name:1" -- true
	because pull "is private"

	jq -n --arg host "$LAB_REGISTRY" '{auths: {($host): {auth: ("me:p?>?>~~:w" | @base64)}}}' >"$DOCKER_CONFIG/config.json"
	gives not-reproduced --image "$LAB_REGISTRY/$name:1" -- true

	jq -n --arg host "$LAB_REGISTRY" '{credsStore: "absent", credHelpers: {($host): "lab"}}' >"$DOCKER_CONFIG/config.json"
	mkdir ../bin
	printf '#!/bin/sh\n[ "$* %s" = "get %s" ] && echo %q\n' "\$(cat)" "$LAB_REGISTRY" '{"Username": "me", "Secret": "p?>?>~~:w"}' >../bin/docker-credential-lab
	chmod +x ../bin/*
	PATH=$BATS_TEST_TMPDIR/bin:$PATH gives not-reproduced --image "$LAB_REGISTRY/$name:2" -- true

	LAB_REGISTRY=$open publish "$name:3" three
	gives not-reproduced --image "$name:3" -- true
	contains "$(cat ../stderr)" "pulling without a login"
}

@test "under SELinux nothing is mounted or relabelled unless it must be" {
	proxy --info '{"SecurityOptions": ["name=selinux"]}'
	verdict not-reproduced
	equals "$(last_create '[.HostConfig.SecurityOpt, [.HostConfig.Mounts[].Type]]')" '[[],["volume"]]'
	verdict inconclusive --gpus all
	equals "$(last_create .HostConfig.SecurityOpt)" '["label=disable"]'
	truncate -s 1G big
	verdict not-reproduced
	equals "$(last_create '.HostConfig.SecurityOpt[0]')" '"label=disable"'
	contains "$(cell '.notes[0]')" SELinux
}

@test "a rootless engine is not given the host's uid, and limits follow the engine's memory" {
	[ "$(id -u)" != 0 ] || chown 1234 .
	proxy --info '{"SecurityOptions": ["name=rootless"], "MemTotal": 4294967296}'
	verdict not-reproduced
	equals "$(cell '[.sandbox.uid, .sandbox.memory] | tojson')" '[65534,3221225472]'
}

@test "an engine that cannot see our files gets the guest by upload" {
	proxy --hide "$XDG_CACHE_HOME"
	verdict not-reproduced
	contains "$(cat "$REQUESTS")" /archive
}

@test "Ubuntu's snap starts the sandbox, which still can gain no privileges" {
	proxy --snap
	script 'assert "NoNewPrivs:\t1" in open("/proc/self/status").read()'
	verdict not-reproduced
}

@test "Podman is asked for GPUs by their CDI names" {
	repro images pull "$PYTHON"
	proxy --api 1.24:1.41 --podman
	verdict inconclusive --gpus 2
	equals "$(last_create .HostConfig.DeviceRequests)" '[{"Driver":"cdi","DeviceIDs":["nvidia.com/gpu=0","nvidia.com/gpu=1"]}]'
}

@test "an image or an engine for another CPU is named as that" {
	gives inconclusive bug.py --image lab/foreign:1
	because engine "built for s390x"
	proxy --info '{"Architecture": "s390x"}'
	verdict inconclusive
	because engine "runs linux on s390x"
}
