"""What became of each order, from a folder with a Parquet file for each type of ITCH message."""
import os
import sys

import duckdb

os.chdir(sys.argv[1])
duckdb.sql("""
    WITH executed AS (SELECT orderReference, sum(executedShares) AS shares FROM 'OrderExecuted.parquet' GROUP BY ALL)
    SELECT added.stock, added.side, (added.price * 0.0001) AS price, added.shares,
           coalesce(executed.shares, 0) AS executed,
           (deleted.timestamp - added.timestamp) // 1_000_000 AS lived_ms
    FROM 'AddOrder.parquet' AS added
    LEFT JOIN executed USING (orderReference)
    LEFT JOIN 'OrderDelete.parquet' AS deleted USING (orderReference)
    ORDER BY added."$order"
""").show()
