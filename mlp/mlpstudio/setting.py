"""A setting is declared once, on its field, with its title, help and limits:

    l2: float = setting(0.0, "L2 penalty", "Charges for each weight's square.", ge=0)

The designer, the command line, `Model`'s keywords, comparisons and lessons all read that.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from mlpstudio.errors import SettingError
from mlpstudio.registry import Registry
from mlpstudio.spec import Spec, as_setting_error

Words = tuple[str, str]  # a title and its help


@dataclass(frozen=True, eq=False)
class Setting:
    title: str
    help: str
    keyword: str = ""  # in Python, and as an option; the field's name unless given
    choices: Registry[Any] | Mapping[str, Words] = field(default_factory=dict)
    none: str = ""  # what None or 0 is shown as, such as "all rows"
    typed_none: str = ""  # and typed as, if that differs
    only_if: Callable[[Any], object] | None = None  # given its group: whether it has any effect
    span: tuple[float, float] | None = None  # the usual range, for sliders and random search
    log: bool = False  # whether its useful values lie factors apart
    step: float = 1  # of a slider or of a box's arrows, unless `log`
    percent: bool = False
    compare: tuple[Any, ...] | bool = True  # the values worth comparing, or False if it cannot vary

    # `declared` fills in the rest.
    path: str = ""  # as `Spec.edit` spells it. A list's items share one, without a number.
    group: str = ""  # the path of the Spec that has the field
    repeated: bool = False  # whether that group is a list's item, as a hidden layer is
    detail_of: str = ""  # the title of the choice that it belongs to, if any
    default: Any = None
    info: FieldInfo = field(default_factory=FieldInfo)

    @property
    def name(self) -> str:
        """The title inside a sentence."""
        title = f"{self.detail_of} {self.title.lower()}" if self.detail_of else self.title
        return title[0].lower() + title[1:] if title[1].islower() else title

    @property
    def field_name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def option(self) -> str:
        return "--" + self.keyword.replace("_", "-")

    @cached_property
    def _types(self) -> list[Any]:
        return list(_leaves(self.info.annotation))

    @property
    def kind(self) -> type:
        """bool, int, float or str; tuple if it takes several choices at once."""
        if get_origin(self.info.annotation) is tuple:
            return tuple
        first = self._types[0]
        return first if isinstance(first, type) else type(first)

    @property
    def optional(self) -> bool:
        return NoneType in self._types

    @property
    def limits(self) -> tuple[float, float]:
        def limit(names: tuple[str, str], unlimited: float) -> float:
            found = (getattr(rule, name, None) for rule in self.info.metadata for name in names)
            return next((each for each in found if each is not None), unlimited)

        return limit(("ge", "gt"), -math.inf), limit(("le", "lt"), math.inf)

    def options(self) -> dict[str, Words]:
        """The values that it can take, each with its words. Empty for a number."""
        if isinstance(self.choices, Registry):
            return {key: (each.title, each.description()) for key, each in self.choices.items()}
        words = [each for each in self._types if isinstance(each, str)]
        return {key: self.choices.get(key, (key.capitalize(), "")) for key in words}

    def values_in(self, spec: Spec) -> list[Any]:
        """One value or, if `repeated`, one for each item. Empty where it has no effect."""
        group = spec.at(self.group) if self.group else spec
        return [
            getattr(each, self.field_name)
            for each in (group if self.repeated else [group])
            if self.only_if is None or self.only_if(each)
        ]

    @cached_property
    def _validator(self) -> TypeAdapter[Any]:
        rules = self.info.annotation, *self.info.metadata
        return TypeAdapter(Annotated[rules], config={"allow_inf_nan": False})  # type: ignore[arg-type]

    def read(self, given: Any) -> Any:
        """A checked value, from what was typed or passed."""
        given = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(given, str):
            word = given.strip().lower()
            nothing = word in ("none", self.typed_none, self.none, self.none.split(" ")[0]) and word
            if self.kind is tuple:
                given = [] if nothing else re.split(r"\s*[,+]\s*", word)
            elif nothing and (self.optional or self.none):
                given = None if self.optional else 0
            elif self.options() or self.kind is not str:
                given = word
        try:
            return self._validator.validate_python(given)
        except ValidationError as error:
            raise SettingError(self.keyword, as_setting_error(error).problem) from None

    def written(self, value: Any) -> int | float | str:
        """A number or one word, which `read` takes back."""
        if value is None or value == ():
            return self.typed_none or self.none or "none"
        if isinstance(value, bool):
            return "on" if value else "off"
        return "+".join(value) if isinstance(value, tuple) else value

    def text(self, value: Any) -> str:
        """The value inside a sentence."""
        if value is None:
            return self.none or "none"
        if isinstance(value, float):
            return f"{value:.10g}"
        return str(self.written(value)).replace("+", " and ")


def setting(default: Any, title: str, help: str, **details: Any) -> Any:
    """A field that users can set. A `default` of `...` makes it required. `details` are limits,
    as pydantic names them, and attributes of `Setting`."""
    limits = {
        key: details.pop(key) for key in ("ge", "gt", "le", "lt", "max_length") & details.keys()
    }
    info = Field(default, title=title, description=help, **limits)
    info.metadata.append(Setting(title, help, **details))
    return info


def declared(spec: type[Spec], group: str = "", repeated: bool = False) -> Iterator[Setting]:
    """Every setting of `spec` and of the groups within it."""
    for name, info in spec.model_fields.items():
        plain = Setting(name.replace("_", " ").capitalize(), "")
        own = next((rule for rule in info.metadata if isinstance(rule, Setting)), plain)
        path = f"{group}.{name}".lstrip(".")
        own = replace(
            own,
            keyword=own.keyword or name,
            path=path,
            group=group,
            repeated=repeated,
            default=info.default,
            info=info,
        )
        inner = next(_leaves(info.annotation))
        if not (isinstance(inner, type) and issubclass(inner, Spec)):
            yield own
        elif "kind" in inner.model_fields:
            # A choice with details, such as an initializer. The choice goes by the group's name.
            kind, *details = declared(inner, path)
            yield replace(
                kind, title=own.title, help=own.help, keyword=own.keyword, default=own.default.kind
            )
            for each in details:
                yield replace(each, keyword=f"{own.keyword}_{each.keyword}", detail_of=own.title)
        else:
            yield from declared(inner, path, own.kind is tuple)


def _leaves(annotation: Any) -> Iterator[Any]:
    """The types and literal values that an annotation is made of."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, tuple):
        yield from _leaves(parts[0])
    elif origin in (Union, UnionType, Literal):
        for part in parts:
            yield from _leaves(part)
    else:
        yield annotation
