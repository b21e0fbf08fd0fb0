"""Times a rival for markers: markers.py JOB GENES CELLS INPUT OUTPUT.

INPUT holds doubles: each cell's group, then the starts, indices and values of compressed columns. OUTPUT gets the
seconds, then a figure for the first group and each gene. The rival's better layout counts.
"""

import statistics
import sys
import time
from collections.abc import Callable

import anndata
import illico
import numpy as np
import scranpy
from numpy.typing import NDArray
from scipy import sparse

Doubles = NDArray[np.float64]
Job = Callable[[], Doubles]


def by_ranks(x: sparse.spmatrix, group: Doubles) -> Job:
    """The Wilcoxon test's p-values."""
    cells = anndata.AnnData(x.T, obs={"group": [f"g{own:.0f}" for own in group]})

    def job() -> Doubles:
        return illico.asymptotic_wilcoxon(cells, True, "group", n_threads=2).loc["g1"]["p_value"].to_numpy()

    return job


def by_moments(x: sparse.spmatrix, group: Doubles) -> Job:
    """The detection rates, beside which scranpy gives means and Cohen's d."""
    codes = group.astype(np.int32)
    return lambda: np.asarray(scranpy.score_markers(x, codes, compute_auc=False, num_threads=2)["detected"])[:, 0]


def timed(job: Job) -> Doubles:
    job()
    times: list[float] = []
    while len(times) < 5 and sum(times) < 5:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return np.concatenate([[statistics.median(times)], result])


def main(job: str, genes: str, cells: str, source: str, target: str) -> None:
    group, starts, entries = np.split(np.fromfile(source), [int(cells), 2 * int(cells) + 1])
    indices, values = np.split(entries, 2)
    x = sparse.csc_matrix((values, indices.astype(np.int32), starts.astype(np.int32)), (int(genes), int(cells)))
    prepare = {"by_ranks": by_ranks, "by_moments": by_moments}[job]
    min((timed(prepare(layout, group)) for layout in (x, x.tocsr())), key=lambda run: run[0]).tofile(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
