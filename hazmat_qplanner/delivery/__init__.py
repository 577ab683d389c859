"""Errands: fetch, pick, carry, place."""
