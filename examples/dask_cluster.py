"""Splits one array across two worker processes, and checks the result against a single call."""

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

from logaddexp import logaddexp


def main() -> None:
    x = np.random.default_rng(0).standard_normal(1_000_000, dtype=np.float32)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster),
    ):
        chunked = da.from_array(x, chunks=125_000)
        softplus = logaddexp(chunked, 0).compute()
    np.testing.assert_array_equal(softplus, logaddexp(x, 0), strict=True)
    print(f"{chunked.npartitions} chunks on 2 workers gave the same bits as one call")


if __name__ == "__main__":
    main()
