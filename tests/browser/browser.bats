#!/usr/bin/env bats
# The HTML report in Chromium, driven over WebDriver.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# drive PATH [JSON]
drive() {
	curl -sf --noproxy '*' "$driver$1" ${2:+--data "$2"} | jq -r .value
}

element() {
	drive /element "$(jq -n --arg css "$1" '{using: "css selector", value: $css}')" | jq -r '"/element/" + .[]'
}

@test "a click on a cell shows its log and no other, and a script's markup stays text" {
	script 'import os' 'print("<script>document.title = 1</script><img src=x> 日志", os.environ["N"])' 'assert os.environ["N"] == "1"'
	run -1 repro matrix bug.py -i "$PYTHON" --vary N=1,2 --html ../grid.html
	local port driver
	port=$(free_port)
	driver=http://127.0.0.1:$port
	chromedriver "--port=$port" >/dev/null 3>&- &
	started+=($!)
	wait_until 20 curl -sf --noproxy '*' "$driver/status"
	driver+=/session/$(drive /session '{"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args":
		["--headless", "--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]}}}}' | jq -r .sessionId)
	drive /url "{\"url\": \"file://$BATS_TEST_TMPDIR/grid.html\"}"
	shown() { drive "$(element body)/text"; }
	local before clicked closed rest
	before=$(shown)
	drive "$(element 'td.reproduced a')/click" '{}'
	clicked=$(shown)
	drive "$(element ':target .close')/click" '{}'
	closed=$(shown)
	rest=$(drive /execute/sync '{"args": [], "script": "return document.title + document.images.length + performance.getEntriesByType(\"resource\").length"}')
	curl -sf --noproxy '*' -X DELETE "$driver"
	contains "$before" "reproduced: in 1 of 2 cells"
	lacks "$before" "日志 2"
	contains "$clicked" "<img src=x> 日志 2"
	lacks "$clicked" "日志 1"
	equals "$closed $rest" "$before repro00"
}
