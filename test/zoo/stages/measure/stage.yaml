contract: measure
run: python3 -B ../../programs/python/measure.py
