"""A program on a pseudo-terminal, and the keys that a user presses at it."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios

_PATIENCE = 15


class Terminal:
    def __init__(self, argv, cwd, env=None):
        self._keys, device = os.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 100, 500, 0, 0))
        self._unread = ""
        self.process = subprocess.Popen(
            argv,
            cwd=cwd,
            env=os.environ | {"TERM": "vt100"} | (env or {}),
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,
            preexec_fn=_control_terminal,
        )
        os.close(device)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        os.close(self._keys)
        self.process.wait()

    def press(self, keys):
        os.write(self._keys, keys.encode())

    def expect(self, pattern):
        """Wait for text to be shown. The match's `string` starts where the last match ended."""
        while not (match := re.search(pattern, self._unread, re.DOTALL)):
            shown = self._read()
            assert shown, f"{pattern!r} never came, after {self._unread!r}"
            self._unread += shown
        self._unread = self._unread[match.end() :]
        return match

    def status(self):
        while self._read():
            pass
        return self.process.wait(_PATIENCE)

    def _read(self):
        if not select.select([self._keys], [], [], _PATIENCE)[0]:
            return ""
        try:
            shown = os.read(self._keys, 65536)
        except OSError:  # Linux's way to say that the other end has closed.
            return ""
        if b"\x1b[0c" in shown:
            self.press("\x1b[?1;0c")  # fish asks what kind of terminal this is, and waits.
        return shown.decode(errors="replace")


def _control_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A test run in the background has it ignored.
