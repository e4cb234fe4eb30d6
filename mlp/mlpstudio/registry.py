"""Named families of classes. Forms, command-line choices, files and tests all read these."""

from typing import Any, ClassVar, Generic, TypeVar

# pydantic loads its parts on first use, and the import hook of PySide6 sends it round in a circle
# if only some are there. So a module that needs just a validator loads the rest too.
import pydantic.fields  # noqa: F401

from mlpstudio.errors import SettingError


class Registered:
    key: ClassVar[str]  # stored in files and typed on the command line
    title: ClassVar[str]  # shown in the window

    @classmethod
    def description(cls) -> str:
        """The docstring's first paragraph, which doubles as the tooltip."""
        return " ".join((cls.__doc__ or "").split("\n\n")[0].split())


Member = TypeVar("Member", bound=Registered)
MemberClass = TypeVar("MemberClass", bound=type[Any])


class Registry(dict[str, type[Member]], Generic[Member]):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def register(self, member: MemberClass) -> MemberClass:
        self[member.key] = member
        return member

    def __missing__(self, key: str) -> type[Member]:
        raise SettingError(self.kind, f"{key!r} is not one of {', '.join(self)}")

    def checked(self, key: str) -> str:
        """Return `key`, or refuse it with the list of choices."""
        return self[key].key
