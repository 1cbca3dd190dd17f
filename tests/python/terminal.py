"""A command on a terminal of its own, for the tests of shells."""

import os
import pty
import select
import subprocess
from pathlib import Path


class Terminal:
    def __init__(self, command: list[str | Path], home: Path) -> None:
        self.ours, self.theirs = pty.openpty()
        self.process = subprocess.Popen(
            command,
            stdin=self.theirs,
            stdout=self.theirs,
            stderr=self.theirs,
            env=os.environ | {"HOME": str(home), "TERM": "xterm"},
            start_new_session=True,
        )

    def expect(self, keys: str, *texts: str) -> None:
        """Types the keys, and waits for each of the texts in turn."""
        os.write(self.ours, keys.encode())
        seen = b""
        for text in texts:
            while text.encode() not in seen:
                assert select.select([self.ours], [], [], 60)[0], seen
                seen += os.read(self.ours, 1 << 16)
            seen = seen.split(text.encode(), 1)[1]

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *raised: object) -> None:
        self.process.kill()
        os.close(self.ours)
        os.close(self.theirs)
