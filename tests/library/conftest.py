from pathlib import Path

import pandas as pd
import pytest

import evalsure


@pytest.fixture(scope="module", params=["function", "client"])
def caller(request):
    """The package, whose functions compute here, and then a client of a real server."""
    if request.param == "function":
        yield evalsure
    else:
        with evalsure.Client(request.getfixturevalue("live_server")) as client:
            yield client


@pytest.fixture(scope="session")
def cancer():
    return pd.read_csv(Path(__file__).parents[2] / "examples" / "breast_cancer.csv")
