#!/usr/bin/env bats
# Pictures, read by the real OCR package. Those in pictures/ were drawn with Pillow for these tests.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# text_of PICTURE: what the cache has for it, without spaces, since OCR loses some.
text_of() {
	cat "$XDG_CACHE_HOME"/repro/pictures/*-"$(sha256sum <"$1" | cut -c-64)" | tr -d ' '
}

@test "English and Chinese are read line by line, once for each picture" {
	cp "$BATS_TEST_DIRNAME"/pictures/*.png .
	echo 'no picture' >broken.png
	issue Odd '![](terminal.png) <img src="chinese.png"> ![](broken.png)' 'import os' 'print(os.sep + 1)'
	run repro triage issue.md -i "$PYTHON"
	contains "$output" "'broken.png' was not read: it is not a picture"
	local text
	text=$(text_of terminal.png)
	equals "$(sed -n 1p <<<"$text")" 'Traceback(mostrecentcalllast):'
	contains "$(sed -n 4p <<<"$text")" 'TypeError:unsupportedoperandtype(s)for+'
	contains "$(sed -n 6p <<<"$text")" '[0.5625,-1.375,4096.]'
	text=$(text_of chinese.png)
	equals "$text" $'运行结果不正确输出3162.25\nValueError:输入的维度不匹配'

	# With no engine, only the picture that is not in the cache goes unread.
	DOCKER_HOST=unix:///absent answers 125 triage issue.md -i "$PYTHON" --engine docker
	equals "$(recorded '.notes[]' | grep -o "^'.*' was not read")" "'broken.png' was not read"
}
