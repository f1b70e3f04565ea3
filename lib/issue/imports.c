#include "issue/claim.h"

/* Those of the standard library. frameworks.conf has the others. */
static const struct {
	const char *name, *line;
} standard_imports[] = {
	{ "Path", "from pathlib import Path" },
	{ "partial", "from functools import partial" },
	{ "OrderedDict", "from collections import OrderedDict" },
	{ "defaultdict", "from collections import defaultdict" },
	{ "namedtuple", "from collections import namedtuple" },
	{ "deepcopy", "from copy import deepcopy" },
	{ "dataclass", "from dataclasses import dataclass" },
	{ "inf", "from math import inf" },
	{ "nan", "from math import nan" },
	{ "Any", "from typing import Any" },
	{ "Callable", "from typing import Callable" },
	{ "Dict", "from typing import Dict" },
	{ "List", "from typing import List" },
	{ "NamedTuple", "from typing import NamedTuple" },
	{ "Optional", "from typing import Optional" },
	{ "Tuple", "from typing import Tuple" },
	{ "Union", "from typing import Union" },
	{ "TestCase", "from unittest import TestCase" },
	{ "collections", "import collections" },
	{ "contextlib", "import contextlib" },
	{ "dataclasses", "import dataclasses" },
	{ "logging", "import logging" },
	{ "multiprocessing", "import multiprocessing" },
	{ "operator", "import operator" },
	{ "tempfile", "import tempfile" },
	{ "threading", "import threading" },
	{ "traceback", "import traceback" },
	{ "typing", "import typing" },
	{ "copy", "import copy" },
	{ "functools", "import functools" },
	{ "gc", "import gc" },
	{ "io", "import io" },
	{ "itertools", "import itertools" },
	{ "json", "import json" },
	{ "math", "import math" },
	{ "os", "import os" },
	{ "pickle", "import pickle" },
	{ "random", "import random" },
	{ "re", "import re" },
	{ "sys", "import sys" },
	{ "time", "import time" },
	{ "unittest", "import unittest" },
	{ "warnings", "import warnings" },
};

const char *conventional_import(const char *name, const struct project *framework)
{
	for (size_t i = 0; i < COUNT(standard_imports); i++)
		if (streq(standard_imports[i].name, name))
			return standard_imports[i].line;
	return project_import(name, framework);
}

const struct project *conventional_project(const char *name)
{
	const char *line = conventional_import(name, NULL);
	auto_strv struct strv modules = { 0 };

	python_imports(&modules, line ? line : "");
	return project_leading(&modules);
}
