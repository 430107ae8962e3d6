"""The bundle's JSON Schema. `python -m reprokit.bundle.schema` prints it; `make docs` publishes it."""

import json

from reprokit.bundle.model import Bundle


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Bundle.model_json_schema()}
    schema["required"] = ["format", *schema["required"]]
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
