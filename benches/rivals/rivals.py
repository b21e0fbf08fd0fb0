"""Times a Python rival: rivals.py JOB ROWS COLUMNS INPUT OUTPUT.

INPUT holds a column-major matrix of doubles. OUTPUT gets the median seconds, then the result.
"""

import statistics
import sys
import time
from collections.abc import Callable

import fastcluster
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

Doubles = NDArray[np.float64]


def tree(samples: Doubles) -> Doubles:
    """Heights of average linkage on 1 - r."""
    correlations = np.corrcoef(samples)
    condensed = np.concatenate([1 - row[i + 1 :] for i, row in enumerate(correlations)])
    return fastcluster.linkage(condensed, "average", preserve_input=False)[:, 2]


def correlation(samples: Doubles) -> Doubles:
    """The first sample's correlations with the others."""
    return np.corrcoef(samples)[0, 1:]


def bootstrap(samples: Doubles) -> Doubles:
    """How often each cluster of average linkage returns, over ten scales of 1,000 resamples."""
    count, genes = samples.shape
    upper = np.triu_indices(count, 1)
    by_gene = np.ascontiguousarray(samples.T)

    def clusters(values: Doubles, weights: Doubles) -> list[int]:
        centred = (values - weights @ values / weights.sum()) * np.sqrt(weights)[:, None]
        gram = centred.T @ centred
        scale = np.diag(gram) ** -0.5
        members = [1 << item for item in range(count)]
        merges = fastcluster.linkage((1 - gram * scale * scale[:, None])[upper], "average")
        for left, right in merges[:, :2].astype(int).tolist():
            members.append(members[left] | members[right])
        return members[count:]

    hits = dict.fromkeys(clusters(by_gene, np.ones(genes)), 0)
    random = np.random.default_rng(1)
    for size in np.repeat(np.arange(5, 15) * genes // 10, 1000):
        times = np.bincount(random.integers(genes, size=size))
        drawn = np.flatnonzero(times)
        for cluster in hits.keys() & clusters(by_gene[drawn], times[drawn].astype(float)):
            hits[cluster] += 1
    return np.array(list(hits.values())) / 10_000


def kmeans(samples: Doubles) -> Doubles:
    """The least sum of squares of six clusters, over ten starts."""
    return np.array([KMeans(6, n_init=10, random_state=1).fit(samples).inertia_])


def normals(samples: Doubles) -> Doubles:
    """The shape of as many normal values."""
    return np.array(np.random.default_rng(1).standard_normal(samples.T.shape).shape, dtype=float)


def svm_rfe(samples: Doubles) -> Doubles:
    """Ranks from eliminating one gene a step; the first column is the class."""
    genes = samples[:, 1:]
    genes = (genes - genes.mean(axis=0)) / genes.std(axis=0, ddof=1)
    elimination = RFE(SVC(kernel="linear", tol=1e-7), n_features_to_select=1)
    return elimination.fit(genes, samples[:, 0]).ranking_.astype(float)


JOBS: dict[str, Callable[[Doubles], Doubles]] = {
    job.__name__: job for job in (tree, correlation, bootstrap, kmeans, normals, svm_rfe)
}


def main(job: str, rows: str, columns: str, source: str, target: str) -> None:
    samples = np.fromfile(source).reshape(int(columns), int(rows))
    times: list[float] = []
    while len(times) < 15 and sum(times) < 5:
        start = time.perf_counter()
        result = JOBS[job](samples)
        times.append(time.perf_counter() - start)
    np.concatenate([[statistics.median(times)], result]).tofile(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
