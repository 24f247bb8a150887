"""Prints a JSON Schema's objections to each YAML text in a JSON list."""

import json
import sys
from pathlib import Path

import jsonschema
import yaml


def main() -> None:
    schema, texts = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    errors = (validator.iter_errors(yaml.safe_load(text)) for text in texts)
    print(json.dumps([[error.message for error in own] for own in errors]))


if __name__ == "__main__":
    main()
