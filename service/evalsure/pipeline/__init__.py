"""A request's one way: bytes, schema, computation, result. The same in the server, a worker and the CLI."""
