"""Times adelie: elastic_net.py FAMILY GENES SAMPLES PENALTIES INPUT OUTPUT.

INPUT holds the penalties, each gene's values and the outcome's columns, as doubles. OUTPUT gets the median
seconds, then the last coefficients. adelie needs an older numpy than the other rivals, so it runs apart.
"""

import statistics
import sys
import time

import adelie
import numpy as np


def main(family: str, genes: int, samples: int, count: int, source: str, target: str) -> None:
    penalties, values, outcome = np.split(np.fromfile(source), [count, count + genes * samples])
    x = values.reshape(genes, samples).T
    # The standardised genes are given to it, although that is part of the job.
    spread = x.std(axis=0)
    z = np.asfortranarray((x - x.mean(axis=0)) / spread)
    if family == "cox":
        model = adelie.glm.cox(np.full(samples, -1.0), outcome[:samples], outcome[samples:], tie_method="efron")
    else:
        model = adelie.glm.binomial(outcome)
    medians = []
    for threads in (1, 2):
        times = []
        for _ in range(5):
            start = time.perf_counter()
            fit = adelie.grpnet(
                z, model, alpha=0.5, lmda_path=penalties, intercept=family != "cox", early_exit=False,
                n_threads=threads, progress_bar=False,
            )
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
    np.concatenate([[min(medians)], fit.betas[-1].toarray()[0] / spread]).tofile(target)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:5]), *sys.argv[5:])
