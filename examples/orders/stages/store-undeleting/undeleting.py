"""Faulty: it takes a tombstone for an empty message, so a deleted order stays in the table."""
from store import run, store

run(lambda key, sale: sale and store(key, sale))
