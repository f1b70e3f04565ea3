"""The way into every Python process of the sandbox, through PYTHONPATH.

A shell script may start any Python, so this file must parse in all of them.
"""

import sys

if sys.version_info >= (3, 7):  # noqa: UP036
    import _repro_startup

    _repro_startup.start()
