"""What frameworks.conf says of each project. lib/framework/guest.c writes this module for each run.

A project has "package" and "module", and those of its keys that the guest reads. A value
with several words or lines has a newline between them.

"needs" and "bounds" are absent, or text such as "*: setuptools<80\\n>=2.4,<3: numpy<2 scipy".
Each line is `RELEASES: REQUIREMENT REQUIREMENT...`, with ": " once and single spaces.

- RELEASES is "*", or a PEP 440 specifier with no spaces. It is tested against the numbers of the
  release (its base_version), so 2.4.0rc0 counts as 2.4.0. Every line that matches applies.
- The lines hold for "package" and for each of "builds", whenever one of them is being installed.
- A requirement is a name with any version clauses: no extras, marker or URL.
- "needs" are requirements: the package is installed.
- "bounds" are constraints: they limit a package only if something else brings it.
- Either gives way if the user names a version of that package.
"""

PROJECTS: list[dict[str, str]]
