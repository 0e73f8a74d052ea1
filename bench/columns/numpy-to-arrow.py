"""Prints the best of some conversions of a file of trades. Prices and sides stay integers, which spares it some work."""
import json
import sys
import time

import numpy as np
import pyarrow as pa

TRADE = np.dtype([("time", "<M8[ns]"), ("symbol", "S8"), ("price", "<i8"), ("qty", "<u4"), ("side", "u1")], align=True)

with open(sys.argv[1], "rb") as file:
    data = file.read()
best = float("inf")
for _ in range(7):
    start = time.perf_counter()
    trades = np.frombuffer(data, TRADE)
    table = pa.table({name: pa.array(trades[name], pa.string() if name == "symbol" else None) for name in TRADE.names})
    best = min(best, time.perf_counter() - start)
print(json.dumps({"rate": len(table) / best / 1e6}))
