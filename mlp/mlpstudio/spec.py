"""The base of every frozen, validated group of settings."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mlpstudio.errors import SettingError

MAX_SEED = 2**63 - 1
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: object) -> Self:
        """Validate `values`, or raise a SettingError that names the first bad one."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise as_setting_error(error) from None

    def edit(self, changes: Mapping[str, Any]) -> Self:
        """A validated copy with changes such as `{"training.learning_rate": 0.1}`."""
        values = self.model_dump(mode="json")
        for path, value in changes.items():
            *parents, name = (int(part) if part.isdigit() else part for part in path.split("."))
            group: Any = values
            try:
                for parent in parents:
                    group = group[parent]
                group[name] = value
            except (LookupError, TypeError):
                raise SettingError(path, "there is no such setting") from None
        return self.checked(values)

    def at(self, path: str) -> Any:
        """The value at a path as `edit` spells it."""
        value: Any = self
        for part in path.split("."):
            value = value[int(part)] if part.isdigit() else getattr(value, part)
        return value


def as_setting_error(error: ValidationError) -> SettingError:
    first = error.errors()[0]
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, SettingError):
        return cause
    name = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "settings")
    if first["type"] == "extra_forbidden":
        return SettingError(name, "there is no such setting")
    if first["type"] == "missing":
        return SettingError(name, "it is missing")
    if first["type"] == "string_too_short" and not first["input"]:
        return SettingError(name, "it is empty")
    if first["type"] == "too_long":
        count, limit = first["ctx"]["actual_length"] or "more", first["ctx"]["max_length"]
        return SettingError(name, f"it may have at most {limit:,} items, not {count}")
    rule = "it " + first["msg"].split(" ", 1)[1].split(", ")[0]
    if first["type"] == "literal_error":
        rule = f"it should be {first['ctx']['expected']}"
    return SettingError(name, f"{rule}, not {str(first['input'])[:40]}")
