"""The simulation study that measures whether intervals, tests and bounds keep their promise."""
