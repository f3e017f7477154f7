"""Loading the heavy libraries once the server is listening, so that no request has to."""

import json
from collections.abc import Callable
from functools import partial
from importlib import import_module

from evalsure.limits import Limits
from evalsure.pipeline.jobs import Job, answer
from evalsure.routers import OPERATIONS

COMPUTING_MODULES = ("scipy.optimize", "scipy.stats")

_FORM = (
    b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\na,b\n1,2\n3,5\r\n--cut--'
)


def load_computing_modules() -> None:
    for name in COMPUTING_MODULES:
        import_module(name)


def worker_steps() -> list[Callable[[], object]]:
    """Short steps, between which a worker looks for an order. Its first file and report are its own."""
    upload = Job("paired_t_test", _FORM, is_upload=True, content_type="multipart/form-data; boundary=cut")
    report = Job("compare", json.dumps(OPERATIONS["compare"].example).encode(), format="html")
    return [
        *(partial(import_module, name) for name in COMPUTING_MODULES),
        partial(answer, upload, Limits()),
        partial(import_module, "matplotlib.figure"),
        partial(answer, report, Limits()),
    ]
