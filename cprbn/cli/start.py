"""Where the command starts. It imports nothing of ours until it can catch Ctrl-C."""

import sys


def start() -> None:
    try:
        from cprbn.cli.main import main

        main()
    except KeyboardInterrupt:
        print("error: interrupted", file=sys.stderr)
        sys.exit(130)
