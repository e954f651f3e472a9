"""The failures that the shim expects. `main` turns each into a message and an exit status."""


class ShimError(Exception):
    """The message says what is wrong, where, and what to do next."""

    status = 125


class UsageError(ShimError):
    """An option, a variable or an argument makes no sense."""


class CannotRun(ShimError):
    """There is an installer, but this host cannot execute it."""

    status = 126


class NotFound(ShimError):
    """There is no installer to run."""

    status = 127


class NotFetched(NotFound):
    """The chosen release is not on disk, and this command fetches nothing."""

    def __init__(self, which: str, build: str) -> None:
        super().__init__(f"{which} for {build} is not on disk")
        self.which = which


class Interrupted(BaseException):
    """A signal came before the installer had started. The shim tidies up, and then dies of it."""

    def __init__(self, signal: int) -> None:
        self.signal = signal


def describe(error: Exception) -> str:
    """Any exception in words that are safe to print."""
    if isinstance(error, ShimError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, ImportError):
        return f"its module {error.name} cannot be loaded, as when oi-shim is upgraded or removed in mid-run"
    import traceback

    # Where it happened, but not its text, which might quote a secret.
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    places = ", ".join(f"{frame.filename.rpartition('/')[2]}:{frame.lineno}" for frame in frames)
    return f"a fault in oi-shim: {type(error).__name__} at {places}. Please report it."
