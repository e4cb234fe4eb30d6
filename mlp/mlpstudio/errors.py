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
