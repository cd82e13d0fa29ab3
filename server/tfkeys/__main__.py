"""The entry point. It imports nothing until it can catch Ctrl-C, since importing is much of a short run."""

import sys


def run() -> None:
    try:
        from tfkeys.cli import main

        main.run()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    run()
