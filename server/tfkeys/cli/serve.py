"""`tfkeys serve`."""

from argparse import Namespace

from tfkeys.lsp.server import serve


def run(arguments: Namespace) -> int:
    return serve()
