"""Faulty: the join is inner, as it is by default in Quix Streams, so an order with no checkout is lost."""
from attribute import run

run(how="inner")
