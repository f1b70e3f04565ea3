"""Stands in for the module that repro writes into a sandbox, from the same frameworks.conf."""

import configparser
from pathlib import Path

conf = configparser.ConfigParser(interpolation=None)
conf.read(Path(__file__).resolve().parents[2] / "frameworks.conf", encoding="utf-8")

PROJECTS = [{"package": name, "module": name, **conf[name]} for name in conf.sections()]
