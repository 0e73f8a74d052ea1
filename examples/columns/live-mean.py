import sys

import pyarrow as pa
import pyarrow.compute as pc

total = count = 0
for batch in pa.ipc.open_stream(sys.stdin.buffer):
    total += pc.sum(batch["price"]).as_py()
    count += len(batch)
    print(f"the mean of {count} prices is {total / count:.2f}", flush=True)
