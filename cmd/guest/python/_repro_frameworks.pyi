"""What frameworks.conf says of each project. lib/framework/guest.c writes this module for each run.

A project has "package" and "module", and those of its keys that the guest reads. A value
with several words or lines has a newline between them.
"""

PROJECTS: list[dict[str, str]]
