"""Stubs generated from protos/seagent/v1 by `make protos`."""
