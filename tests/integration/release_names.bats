#!/usr/bin/env bats
# --image FRAMEWORK-VERSION-cpu for a release that the catalog does not list.
# shellcheck disable=SC2119 # the index needs no options

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "an unlisted release is its wheel on a Python image, in a run, its shell, report and bundle" {
	serve_index
	script 'import numpy' 'raise ValueError(numpy.version)'
	gives reproduced bug.py --image numpy-1-cpu --expect 'ValueError: 1.11'
	equals "$(cell '.environment | [.name, .image, .pip.requirements[]] | join(" ")')" \
		"numpy-1-cpu docker.io/library/python:3.11-slim numpy==1.*"
	contains "$(cell '.notes[]')" "the wheel of numpy 1.11 on plain Python"
	equals "$(repro shell -- python -c 'import numpy; print(numpy.version)' </dev/null)" 1.11
	contains "$(repro report)" "--with numpy==1.11"
	repro pack -o ../bundle.zip
	answers 1 replay ../bundle.zip
	answers 0 images lock numpy-1-cpu
	equals "$(recorded '.[] | [.name, .image, .wheels[]] | join(" ")')" "numpy-1-cpu python:3.11-slim numpy==1.*"
	contains "$(cat images.lock)" python:3.11-slim
}

@test "a release that the index lacks names the nearest ones" {
	serve_index
	script pass
	gives inconclusive bug.py --image numpy-1.10.5-cpu
	because install "the nearest releases are 1.9, 1.10, 1.11, 2.0"
}
