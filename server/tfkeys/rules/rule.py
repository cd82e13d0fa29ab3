"""The base classes of all rules."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping

from tfkeys.validation.errors import PlanError
from tfkeys.values.errors import ErrorKind

ERROR, WARNING, INFORMATION, HINT = "error", "warning", "information", "hint"


class Rule:
    # Whether its findings mark a secret, so that a report masks the strings on the line that it quotes.
    is_about_secrets = False

    def __init__(
        self, code: str, level: str, summary: str, *, can_baseline: bool = False, can_ignore: bool = True
    ) -> None:
        self.code = code
        # The level of its findings, unless the settings give another.
        self.level = level
        self.summary = summary
        # Whether `--write-baseline` accepts its findings. What says that something went unchecked must stay in view.
        self.can_baseline = can_baseline
        # Whether an editor offers an ignore comment for it.
        self.can_ignore = can_ignore
        # A name under `[rules]` that sets the level of several rules at once.
        self.family: str | None = None

    def level_in(self, levels: Mapping[str, str]) -> str | None:
        """Return the level that the settings give this rule or its family, or None if they give none."""
        return levels.get(self.code) or levels.get(self.family or "")


class PlanRule(Rule, ABC):
    """A rule that reports some kinds of a plan's errors."""

    def __init__(self, code: str, summary: str, *kinds: ErrorKind, level: str = ERROR) -> None:
        super().__init__(code, level, summary, can_baseline=True)
        self.kinds: Collection[ErrorKind] = kinds

    @abstractmethod
    def message(self, error: PlanError, block: str) -> str:
        """Return the finding's message: one sentence on why the plan fails.

        `block` is the name to use for the failing block.
        """

    @abstractmethod
    def last_step(self, error: PlanError) -> str:
        """Return the text of the last step of the finding's trace, which stands at the place of the error."""

    @abstractmethod
    def advice(self, error: PlanError, blamed_file: str) -> str:
        """Return what the user can do if no automatic fix applies.

        For a downloaded module, `blamed_file` is its caller's file.
        """
