#!/usr/bin/env bats
# Compiling against a framework, on PyTorch's real releases.

# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "a header that an extension needs is bisected to the release that removed it" {
	printf '%s\n' '#include <Python.h>' '#include <TH/THGeneral.h>' \
		'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "small"};' \
		'PyMODINIT_FUNC PyInit_small() { return PyModule_Create(&module); }' >small.cpp
	printf '%s\n' 'from setuptools import setup' 'from torch.utils.cpp_extension import BuildExtension, CppExtension' \
		'setup(name="small", ext_modules=[CppExtension("small", ["small.cpp"])], cmdclass={"build_ext": BuildExtension})' >setup.py
	answers 0 bisect --across 'torch>=1.10.2,<1.12' --system g++ --seed 1 --expect TH/THGeneral.h -- python setup.py build_ext
	equals "$(boundaries)" "introduced torch==1.10.2 torch==1.11.0"

	git init -q .
	git add .
	git -c user.name=test -c user.email=test@example.invalid commit -q -m first
	gives not-reproduced --project . --with torch==1.10.2 --system g++ --allow-source-builds -- python -c 'import torch, small'
}
