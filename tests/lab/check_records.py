"""check_records.py SCHEMA FOLDER...: validate the records there, and report as one TAP test.

The schema lets a later release add members. Here a member that it does not name is an error, so
that the schema cannot fall behind the program.
"""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

MOST_SHOWN = 20


def close_objects(schema: object) -> None:
    if isinstance(schema, dict):
        if schema.get("type") == "object":
            schema.setdefault("additionalProperties", False)
        for part in schema.values():
            close_objects(part)
    elif isinstance(schema, list):
        for part in schema:
            close_objects(part)


def main() -> int:
    schema = json.loads(Path(sys.argv[1]).read_bytes())
    Draft202012Validator.check_schema(schema)
    close_objects(schema)
    validator = Draft202012Validator(schema)
    paths = [path for folder in sys.argv[2:] for path in sorted(Path(folder).glob("*.json"))]
    faults = []
    for path in paths:
        error = best_match(validator.iter_errors(json.loads(path.read_bytes())))
        if error:
            faults.append(f"# {path.name}: {error.json_path}: {error.message[:200]}")
    passed = bool(paths) and not faults
    print("ok" if passed else "not ok", f"- {len(paths)} records follow the schema")
    for fault in faults[:MOST_SHOWN]:
        print(fault)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
