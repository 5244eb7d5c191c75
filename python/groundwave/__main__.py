"""The `groundwave` program, which is also run by `python -m groundwave`."""

import signal
import sys

from . import _core


def main() -> None:
    """Run the program on this process's arguments, and exit with its status."""
    # Python's handler would only note a Ctrl-C, and act on it after the program has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.run_program(["groundwave", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
