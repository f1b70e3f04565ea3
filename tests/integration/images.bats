#!/usr/bin/env bats
# Pulling and pinning, against a real registry.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	fresh_user
	needs_engine
	repository=moving/t$RANDOM$RANDOM
	printf '[moving]\nimage = %s:1\n' "$repository" >images.conf
}

shows_mark() {
	gives not-reproduced --image moving -- cat /mark
	equals "$(cell .stdout)" "$1"
}

@test "the first pull pins the digest, which holds when the tag moves, until update" {
	publish "$repository:1" first
	shows_mark first
	contains "$(cat ../stderr)" "pulling $LAB_REGISTRY/$repository:1"
	lacks "$(cat ../stderr)" $'\r'
	local pinned
	pinned=$(cell .environment.digest)
	equals "$(jq -r ".images[\"docker.io/$repository:1\"].digest" "$XDG_DATA_HOME/repro/images.lock")" "$pinned"

	docker rmi "$LAB_REGISTRY/$repository:1"
	publish "$repository:1" second
	docker pull "$LAB_REGISTRY/$repository:1"
	shows_mark first
	equals "$(cell .environment.digest)" "$pinned"
	repro images update
	shows_mark second
}

@test "a project's lock needs no pull to write, and binds every user" {
	publish "$repository:1" first
	equals "$(repro images lock --json | jq -c '[.[] | [.name, .pulled]]')" '[["moving",false]]'
	lacks "$(cat images.lock)" "$LAB_REGISTRY"
	publish "$repository:1" second
	XDG_DATA_HOME=$BATS_TEST_TMPDIR/another shows_mark first
	repro images unlock moving
	docker pull "$LAB_REGISTRY/$repository:1"
	shows_mark second
}

@test "a pin that the registry has lost is never replaced in silence" {
	publish "$repository:1" first
	printf '{"format": 1, "images": {"docker.io/%s:1": {"digest": "sha256:%064d"}}}' "$repository" 0 >images.lock
	gives inconclusive --image moving -- true
	because pull "no such tag or digest"
	contains "$(cell .next)" "repro images update moving"
}

@test "an image that came from no registry runs, and is not pinned" {
	docker pull "$LAB_REGISTRY/lab/base:1"
	docker tag "$LAB_REGISTRY/lab/base:1" "$repository:own"
	gives not-reproduced --image "$repository:own" -- true
	docker rmi "$repository:own"
	equals "$(cell .environment.pinned)" false
	[ ! -e "$XDG_DATA_HOME/repro/images.lock" ]
}

@test "--mirror overrides the configuration, and an unknown tag is explained" {
	publish "$repository:1" first
	printf '[mirrors]\ndocker.io = 127.0.0.1:1\n' >"$XDG_CONFIG_HOME/repro/images.conf"
	gives not-reproduced --image moving --mirror "http://$LAB_REGISTRY/" -- true
	gives inconclusive --image "$repository:2" --mirror "$LAB_REGISTRY" -- true
	because pull "no such tag"
}

@test "a terminal gets a progress bar" {
	publish "$repository:1" first
	run -0 env TERM=xterm script -qec "'$REPRO' images pull moving" /dev/null
	contains "$output" $'\r\033[K  '
	contains "$output" "] "
}

@test "a passing fault is retried, also inside a 200" {
	publish "$repository:1" first
	proxy --pull '500:Get "https://r/v2/": net/http: TLS handshake timeout' --pull '200:unexpected EOF'
	shows_mark first
	equals "$(grep -c images/create "$REQUESTS")" 3
}

@test "a rate limit and a full disk are explained, and not retried" {
	proxy --pull '500:toomanyrequests: slow down' --pull '200:write /var/lib/docker/tmp/x: no space left on device'
	gives inconclusive --image moving -- true
	because pull "rate limit"
	contains "$(cell .next)" "--mirror"
	gives inconclusive --image moving -- true
	because pull "disk is full"
	equals "$(grep -c images/create "$REQUESTS")" 2
}

@test "a registry that is down is inconclusive" {
	gives inconclusive --image moving --mirror 127.0.0.1:1 -- true
	because pull "connection to the registry failed"
}

@test "runs at once lose no pin and no record" {
	local names=(lab/base:1 lab/python:3.7 lab/python:3.14 lab/numpy:2.0.0) i clients=()
	for i in "${!names[@]}"; do printf '[n%d]\nimage = %s\n' "$i" "${names[i]}"; done >images.conf
	for i in 0 1 2 3 0 1 2 3; do
		repro run --image "n$i" -- true >/dev/null 3>&- &
		clients+=($!)
	done
	for i in "${clients[@]}"; do wait "$i"; done
	equals "$(jq '.images | length' "$XDG_DATA_HOME/repro/images.lock")" 4
	equals "$(jq -r .verdict "$XDG_DATA_HOME"/repro/records/* | uniq -c | xargs)" "8 not-reproduced"
}

@test "an image whose registry fails comes from its fallback, under the same pin" {
	publish "$repository:1" first
	rm images.conf
	printf '[moving]\nimage = 127.0.0.1:1/%s:1\nfallback = %s/absent %s\n' "$repository" "$LAB_REGISTRY" "$LAB_REGISTRY" \
		>"$XDG_CONFIG_HOME/repro/images.conf"
	shows_mark first
	contains "$(cat ../stderr)" "trying $LAB_REGISTRY"
	equals "$(cell .environment.image)" "127.0.0.1:1/$repository:1"
	shows_mark first
	lacks "$(cat ../stderr)" pulling
	repro gc --images
	publish "$repository:1" second
	shows_mark first
}

@test "with a mirror, Baidu's registry is named and not asked; a project cannot add a fallback" {
	proxy
	local image
	for image in paddle-3.0-cpu paddlepaddle/paddle:9.9.9; do
		gives inconclusive --image "$image" -- true
		contains "$(cell .next)" "--mirror ccr-2vdh3abv-pub.cnc.bj.baidubce.com"
	done
	lacks "$(grep images/create "$REQUESTS")" baidubce
	echo 'fallback = 127.0.0.1:1' >>images.conf
	run -125 repro images
	contains "$output" "a project cannot set 'fallback'"
}

@test "in Chinese the tables of images and gc line up, and their JSON is the same" {
	repro images pull "$PYTHON"
	run -0 repro images --lang zh list "$PYTHON"
	equals "${lines[0]}" "名称         GPU  已拉取  固定值               镜像"
	contains "${lines[1]}" "python-3.11  -    是      sha256:"
	mkdir -p "$XDG_CACHE_HOME/repro/probes"
	run -0 repro gc --dry-run --lang zh
	contains "$output" "将被删除                $XDG_CACHE_HOME/repro/probes"
	equals "$(repro gc --dry-run --json --lang zh)" "$(repro gc --dry-run --json --lang en)"
}

@test "in repro's own source, the built-in files are not taken for a project's" {
	cp "$LAB_SOURCE"/{images,hints,frameworks}.conf .
	script pass
	verdict not-reproduced
	equals "$(cell '.notes | tojson')" '[]'
}
