"""The Python client."""

from evalsure.client.connection import read_model
from evalsure.client.methods import Methods
from evalsure.library.errors import EvalsureError, ProblemError, ServerError
from evalsure.limits import Limits

__all__ = ["Client", "EvalsureError", "ProblemError", "ServerError"]


class Client(Methods):
    """Every operation as a method, named by its id, that takes the request's fields as keywords.

    A per-row field is a list, a NumPy array or a pandas column. With `file=` it names a column instead.

        with Client("http://127.0.0.1:8000") as client:
            result = client.compare(y_true=y, models={"new": new, "old": old}, metric="accuracy")
    """

    def limits(self) -> Limits:
        """How much one request to this server may ask for."""
        return read_model(Limits, self._send("GET", "/v1/limits"))
