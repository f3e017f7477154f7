"""Running a comparison from the command line: one request, here or on a server, and its exit code."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import httpx

from evalsure import reports
from evalsure.cli import terminal
from evalsure.cli.exits import BY_GATE, ExitCode
from evalsure.cli.problems import flag_for, in_flag_terms
from evalsure.client import Client, ProblemError, ServerError
from evalsure.client.connection import foreign_answer, read_model
from evalsure.schemas.decisions import CompareResult

# Other statuses say nothing about the input: a wrong key or URL, an overloaded or failing server.
_ABOUT_THE_INPUT = (400, 413, 415, 422)


def run_comparison(
    files: Sequence[Path],
    fields: Mapping[str, Any],
    format: str,
    destination: Path | None,
    url: str | None,
    api_key: str | None,
) -> ExitCode:
    sources = [sys.stdin.buffer if str(file) == "-" else file for file in files]
    try:
        _check_not_blank(fields)
        _check_destination(destination, files)
        client = Client(url, api_key=api_key) if url else _local_client()
    except ValueError as error:
        return terminal.complain(ExitCode.BAD_INPUT, str(error))
    try:
        with client, terminal.progress("Comparing"):
            asked = "json" if format == "table" else format
            response = client.post("/v1/compare/upload", fields, {"file": sources}, asked)
        return _deliver(response, format, destination)
    except OSError as error:
        return terminal.complain(ExitCode.BAD_INPUT, f"{error.filename or 'Output'}: {error.strerror}.")
    except ServerError as error:
        return terminal.complain(ExitCode.NO_ANSWER, str(error))
    except ProblemError as error:
        code = ExitCode.BAD_INPUT if error.status in _ABOUT_THE_INPUT else ExitCode.NO_ANSWER
        return terminal.complain(code, *in_flag_terms(error, fields))


def _local_client() -> Client:
    from evalsure.cli.in_process import InProcess

    return Client("http://in-process", api_key="", transport=InProcess())


def _check_not_blank(fields: Mapping[str, Any]) -> None:
    """A form reads a blank as absent, so `--baseline "$UNSET"` would drop the gate and exit with a pass."""
    for name, given in fields.items():
        for text in given if isinstance(given, list | tuple) else [given]:
            if isinstance(text, str) and not (text if name == "delimiter" else text.strip()):
                raise ValueError(f"{flag_for(name)} is empty. Give it a value, or leave it out.")


def _check_destination(destination: Path | None, files: Sequence[Path]) -> None:
    if destination is None:
        return
    if not destination.parent.is_dir():
        raise ValueError(f"--output: there is no folder {destination.parent}.")
    if destination.resolve() in (file.resolve() for file in files):
        raise ValueError("--output would overwrite an input file. Choose another path.")


def _deliver(response: httpx.Response, format: str, destination: Path | None) -> ExitCode:
    result = read_model(CompareResult, response) if format in ("table", "json") else None
    gate = (result.gate or "none") if result else reports.stated_gate(response.text)
    if gate is None:
        raise foreign_answer(response)
    try:
        with destination.open("w", encoding="utf-8") if destination else nullcontext(sys.stdout) as stream:
            if result and format == "table":
                terminal.print_comparison(result, stream)
            else:
                stream.buffer.write(response.content)
                if format == "json" and stream.isatty():
                    stream.write("\n")
            stream.flush()
    except BrokenPipeError:
        # A reader such as `head` has seen enough. The gate still stands.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return BY_GATE[gate]
