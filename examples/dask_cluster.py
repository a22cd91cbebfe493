"""Splits one array across two worker processes, and checks the results against single calls."""

import dask.array as da
import numpy as np
from dask.base import compute
from distributed import Client, LocalCluster

from logaddexp import logaddexp, logcumsumexp, logsumexp


def main() -> None:
    x = np.random.default_rng(0).standard_normal(1_000_000, dtype=np.float32)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster),
    ):
        chunked = da.from_array(x, chunks=125_000)
        results = compute(logaddexp(chunked, 0), logsumexp(chunked), logcumsumexp(chunked))
    np.testing.assert_equal(results, (logaddexp(x, 0), logsumexp(x), logcumsumexp(x)))
    print(f"{chunked.npartitions} chunks on 2 workers gave the same bits as one call")


if __name__ == "__main__":
    main()
