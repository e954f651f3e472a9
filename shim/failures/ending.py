"""How the last run in a log ended: the errors that the installer never got past."""

import re
from collections import deque
from collections.abc import Iterable

from shim.failures.transcript import Level, LogEntry

BANNER = "OpenShift Installer "  # The first record of every run, at debug level.
_STILL_WAITING = "Still waiting for the Kubernetes API"
_EXPIRED = "Bootstrap Ignition-Config Certificate"
_INTERRUPTED = "Received interrupt signal"
_CANNOT_START = ("error while loading shared libraries", "cannot execute binary file", "version `GLIBC_")
_APPLIED = ("Apply complete!", "Creation complete after")
# What matters below info level, or outside the installer's logger.
PHRASES = (BANNER, _STILL_WAITING, _EXPIRED, _INTERRUPTED, *_CANNOT_START, *_APPLIED, "-install ", "oi-shim ")

_PROMPT = re.compile(r"[$#%>+] \S{0,200}(?:openshift-(?:baremetal-)?install|oi-shim) [-+a-z]")
# A step begun or finished. Below debug level nothing else shows that another run has started.
_PROGRESS = re.compile(
    r"Consuming |Credentials loaded |Creating infrastructure resources|Waiting (?:up to )?\d|API v\S+ up"
    r"|Destroying the bootstrap|It is now safe|Install complete|Uninstallation complete|[\w-]+ created in:"
    r"|Generated ISO|Cluster is installed"
)
# The last thing that a run says. From 4.11 some of these are errors, followed by a bare exit.
_LAST_WORDS = re.compile(r"(?i)failed to fetch |failed while preparing to destroy|error executing openshift")
# After one of these the installer only reports and tidies up, though it does that at every level.
_GIVING_UP = re.compile(
    r"Attempted to gather |Cluster operator |Bootstrap failed to complete|failed to initialize the cluster"
    r"|The bootstrap machine |These cluster operators "
)
_RETRYING = re.compile(r"(?i)\b(?:retrying|will retry|trying again)\b")
_BOOTSTRAP_FAILED = re.compile(r"(?i)bootstrap failed to complete|waiting for Kubernetes API")
_MOST_KEPT = 1 << 19  # Characters of errors. The latest are kept.


def evidence(records: Iterable[LogEntry]) -> tuple[LogEntry, ...]:
    """The records that may be blamed, in order. None, if the last run was still getting on."""
    run = _Run()
    for record in records:
        if record.level is Level.NONE and any(phrase in record.message for phrase in _CANNOT_START):
            record = record._replace(level=Level.FATAL)
        if run.is_over_at(record):
            run = _Run()
        run.add(record)
    return run.evidence()


class _Run:
    def __init__(self) -> None:
        self.expired: LogEntry | None = None
        self._move_on()

    def _move_on(self) -> None:
        self.errors: deque[LogEntry] = deque()
        self.size = 0
        self.complaint: LogEntry | None = None  # The latest answer from an API that is not up yet.
        self.gave_up = self.said_last_words = self.died = False

    def is_over_at(self, record: LogEntry) -> bool:
        if record.level is Level.NONE:
            return bool(_PROMPT.search(record.message))
        if record.level is Level.DEBUG:
            return record.message.startswith(BANNER)
        opener = _PROGRESS if record.level is Level.INFO else _LAST_WORDS
        return self.said_last_words and bool(opener.match(record.message))

    def add(self, record: LogEntry) -> None:
        message = record.message
        if record.level >= Level.ERROR:
            self._add_error(record)
        elif record.level is Level.INFO and _PROGRESS.match(message):
            self._move_on()
        elif message.startswith(_STILL_WAITING):
            self.complaint = record
        elif message.startswith(_EXPIRED):
            self.expired = self.expired or record
        elif message.startswith(_INTERRUPTED):
            self.complaint = None
        elif not self.gave_up and (record.level is Level.INFO or any(p in message for p in _APPLIED)):
            self.errors.clear()
            self.size = 0

    def _add_error(self, record: LogEntry) -> None:
        if self.died and record.level is not Level.FATAL:
            return  # From whatever ran the installer.
        self.died = record.level is Level.FATAL
        self.said_last_words |= self.died or bool(_LAST_WORDS.match(record.message))
        self.gave_up |= self.said_last_words or bool(_GIVING_UP.match(record.message))
        if not record.message or (not self.gave_up and _RETRYING.search(record.message)):
            return
        if record.message.startswith("Attempted to gather ClusterOperator"):
            self.complaint = None  # This holds a later answer.
        self.errors.append(record)
        self.size += len(record.message)
        while self.size > _MOST_KEPT and len(self.errors) > 1:
            self.size -= len(self.errors.popleft().message)

    def evidence(self) -> tuple[LogEntry, ...]:
        if any(_BOOTSTRAP_FAILED.search(error.message) for error in self.errors):
            return (*filter(None, (self.expired, self.complaint)), *self.errors)
        # A log saved in mid-wait. Refusals and timeouts are normal then, but a bad certificate stays bad.
        if not self.errors and self.complaint and "x509:" in self.complaint.message:
            return (self.complaint,)
        return tuple(self.errors)
