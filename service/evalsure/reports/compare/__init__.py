"""The result of `compare`, for a browser, a pull request and a terminal."""
