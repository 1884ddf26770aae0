"""Usage: stopwatch.py FD COMMAND...

Runs COMMAND and writes its exit code, wall seconds, CPU seconds and peak resident bytes to the descriptor FD.

A process inherits its parent's peak memory, so a child of the benchmark would seem at least as large as the
benchmark. This bare interpreter stands between them, which brings that floor down to a few megabytes.
"""

import os
import sys
import time

RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def main() -> None:
    """Times the command on the command line."""
    report, command = int(sys.argv[1]), sys.argv[2:]
    os.set_inheritable(report, False)
    start = time.perf_counter()
    child = os.fork()
    if child == 0:
        os.execvp(command[0], command)
    _, status, usage = os.wait4(child, 0)
    wall = time.perf_counter() - start
    figures = (
        os.waitstatus_to_exitcode(status),
        wall,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * RSS_UNIT_BYTES,
    )
    os.write(report, " ".join(map(str, figures)).encode())


if __name__ == "__main__":
    main()
