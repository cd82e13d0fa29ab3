"""The `tfkeys serve` command, which runs the language server."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted because some editors always pass it")


def run(arguments: Namespace) -> int:
    """Run the language server until the editor stops it, and return the exit code."""
    from tfkeys.lsp.server import serve

    return serve()
