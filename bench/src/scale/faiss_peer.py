"""Computes the exact neighbours of each query, and times FAISS's IVF with fast scan and re-ranking.

Usage: faiss_peer.py DIRECTORY SETTINGS_JSON. The directory holds the files vectors, queries and lots.
"""
import json
import sys
import time

import faiss
import numpy as np

directory, settings = sys.argv[1], json.loads(sys.argv[2])
dimensions, top = settings["dimensions"], settings["top"]
vectors, queries = (
    np.fromfile(f"{directory}/{name}", np.float32).reshape(-1, dimensions) for name in ("vectors", "queries")
)
lots = np.fromfile(f"{directory}/lots", np.uint16)


def find_exact_rows(lot_count):
    rows = np.flatnonzero(lots < lot_count)
    subset = vectors if len(rows) == len(vectors) else vectors[rows]
    return rows[faiss.knn(queries, subset, min(top, len(rows)))[1]].tolist()


def measure_search(index, truth):
    milliseconds, found_count = [], 0
    for query, expected in zip(queries, truth):
        start = time.perf_counter()
        rows = index.search(query[None], top)[1][0]
        milliseconds.append(1000 * (time.perf_counter() - start))
        found_count += len(set(expected) & set(rows.tolist()))
    return {
        "milliseconds": float(np.median(milliseconds)),
        "p99": float(np.percentile(milliseconds, 99)),
        "recall": found_count / (top * len(queries)),
    }


truths = [find_exact_rows(lot_count) for lot_count in settings["lotCounts"]]
list_count = round(2 * len(vectors) ** 0.5)
description = f"IVF{list_count},PQ{dimensions // 2}x4fs,RFlat"
index = faiss.index_factory(dimensions, description)
index.train(vectors[: 40 * list_count])
index.add(vectors)

build = faiss.__version__ + (" without SIMD" if "GENERIC" in faiss.get_compile_options() else "")

# One query at a time is fastest on one thread.
faiss.omp_set_num_threads(1)
results = []
for k_factor in (2, 4, 8):
    probe_count = 8
    while probe_count <= list_count:
        faiss.ParameterSpace().set_index_parameters(index, f"nprobe={probe_count},k_factor_rf={k_factor}")
        result = measure_search(index, truths[0])
        name = f"FAISS {build} {description}, nprobe {probe_count}, k_factor {k_factor}"
        results.append({**result, "name": name})
        if result["recall"] >= settings["recall"]:
            break
        probe_count = round(1.4 * probe_count)
print(json.dumps({"truths": truths, "results": results}))
