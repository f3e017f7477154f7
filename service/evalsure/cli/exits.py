"""What the command's exit code tells a CI job."""

from enum import IntEnum


class ExitCode(IntEnum):
    PASS = 0
    FAIL = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    NO_ANSWER = 4


BY_GATE = {
    "none": ExitCode.PASS,
    "pass": ExitCode.PASS,
    "fail": ExitCode.FAIL,
    "inconclusive": ExitCode.INCONCLUSIVE,
}
