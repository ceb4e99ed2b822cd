"""interrupt.py COUNT COMMAND...: stops a tuning at seeded points and checks what it leaves."""

import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

count, command = int(sys.argv[1]), sys.argv[2:]
temporary = Path(os.environ["TMPDIR"])
lock = Path(".nvcctune.lock")


def without_figures(text):
    return re.sub(r"speedup: .*", "", text)


def leftovers():
    running = subprocess.run(["pgrep", "-af", f"{temporary}/"], capture_output=True, text=True)
    return running.stdout.splitlines() + list(temporary.iterdir())


before = lock.read_text()
started = time.monotonic()
subprocess.run(command, check=True, capture_output=True)
length = time.monotonic() - started
whole = {without_figures(before), without_figures(lock.read_text())}
assert len(whole) == 2

generator = random.Random(1)
for point in range(count):
    lock.write_text(before)
    number = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)[point % 3]
    tuner = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    time.sleep(length * (point + generator.random()) / count)
    # A terminal signals the whole process group.
    os.killpg(tuner.pid, number)
    assert tuner.wait() in (0, -number), (point, tuner.returncode)
    # What has been killed takes a moment to go.
    deadline = time.monotonic() + 10
    while leftovers() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not leftovers(), (point, number, leftovers())
    assert without_figures(lock.read_text()) in whole, point
