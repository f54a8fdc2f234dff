"""Faulty: it skips a record with no value, so no deletion is passed on."""
from unwrap import run, unwrap

run(lambda record: record.value() and unwrap(record))
