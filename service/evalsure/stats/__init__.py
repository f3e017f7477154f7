"""The stateless computation: arrays in, frozen dataclasses out. Usable as a library."""
