"""`python -m evalsure.server.openapi FILE` exports the document."""

import sys
from pathlib import Path

from evalsure.server.openapi import encoded_document

if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(encoded_document())
