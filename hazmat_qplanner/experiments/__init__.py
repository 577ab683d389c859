"""The papers' experiments, repeated and measured."""
