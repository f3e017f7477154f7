"""`python -m evalsure.server.openapi FILE` exports the document."""

import sys
from pathlib import Path

from evalsure.server.app import create_app

if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(create_app().encoded_document)
