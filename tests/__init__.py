"""A regular package, or the `tests` package that ppi-python installs would hide this one."""
