"""The `workbook` command. Each module here registers its commands and only parses and prints."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

__all__ = ["main"]

_COMMAND_MODULES = ("course", "rounds", "ask", "evaluate")
_USER_ERRORS = (ValueError, TypeError, OSError, ImportError, RuntimeError)


class _OneLineParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {_one_line(message)} (see `{self.prog} --help`)\n")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a character
    parser = _OneLineParser(
        prog="workbook", description="Build retrieval-augmented generation and search yourself."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMAND_MODULES:
        import_module(f"helpers.cli.{name}").register(commands)
    args = parser.parse_args(argv)
    try:
        return int(args.run(args))
    except BrokenPipeError:
        return 1
    except _USER_ERRORS as error:
        print(f"workbook: error: {_one_line(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("workbook: interrupted", file=sys.stderr)
        return 130


def _one_line(message: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in " ".join(message.split()))
