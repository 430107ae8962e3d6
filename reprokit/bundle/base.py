"""The base class of every part of the bundle's model, and the five verdicts."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Verdict = Literal["reproduced", "passed", "different", "incompatible", "unavailable"]


class Record(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
