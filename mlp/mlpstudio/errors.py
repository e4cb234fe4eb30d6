"""Errors whose text is one sentence, fit to show to a user."""


class StudioError(ValueError):
    """Something the user supplied cannot be used."""


class SettingError(StudioError):
    """One named setting is invalid."""

    def __init__(self, setting: str, problem: str) -> None:
        super().__init__(setting, problem)
        self.setting = setting
        self.problem = problem

    def __str__(self) -> str:
        return f"Invalid {self.setting}: {self.problem}."


class ProtectedFile(StudioError):
    """A refusal to write a file, which `force` overrules."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.__notes__ = ["Pass force=True to replace it."]  # only a traceback shows this


class UntrainedWarning(UserWarning):
    """Answers come from weights that were neither trained nor typed."""
