"""Errors that a user can act on. Each carries the command's exit code."""


class SeesayError(Exception):
    """Its message is one line: what failed, why, and any remedy."""

    exit_code = 2


class UsageError(SeesayError, ValueError):
    """An option or an input file that cannot be used."""


class SetupError(SeesayError):
    """Something that Seesay needs is missing or damaged: a model, an extra, a program, room on the disk."""


class PictureError(SeesayError):
    """One picture could not be read. Others can go on."""

    exit_code = 1

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name = name
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


def missing_extra(extra: str, purpose: str) -> SetupError:
    return SetupError(
        f"{purpose} needs the '{extra}' extra. Install Seesay again with it, from where you got it. "
        f'In a clone: pip install ".[{extra}]"'
    )


def unreadable(path: object, error: OSError) -> UsageError:
    return UsageError(f"{path}: cannot be read: {error.strerror or error}")


def gist_of(error: BaseException, most_characters: int = 300) -> str:
    """Another library's error, fit for a one-line message."""
    return " ".join(str(error).split())[:most_characters] or type(error).__name__
