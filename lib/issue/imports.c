#include "issue/claim.h"

/* Those of the standard library. frameworks.conf has the others. */
static const struct {
	const char *name, *line;
} standard_imports[] = {
	{ "Path", "from pathlib import Path" },
	{ "partial", "from functools import partial" },
	{ "OrderedDict", "from collections import OrderedDict" },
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
