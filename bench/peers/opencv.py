"""OpenCV's side of the keypoint benchmarks. Reads a JSON request from standard input, and prints a JSON result."""

import json
import os
import sys
import time
from multiprocessing import Pool

import cv2
import numpy as np

MAX_RATIO = 0.8
RANSAC_THRESHOLD_PX = 4.0
MIN_INLIERS = 12
NEIGHBOUR_COUNT = 4
CANDIDATE_COUNT = 5

cv2.setNumThreads(1)


def read_grey(path):
    return cv2.imread(path, cv2.IMREAD_GRAYSCALE)


def describe_image(image):
    keypoints, descriptors = cv2.SIFT_create().detectAndCompute(image, None)
    points = np.float32([keypoint.pt for keypoint in keypoints]).reshape(-1, 2)
    return points, np.uint8(descriptors if keypoints else []).reshape(-1, 128)


def describe_file(path):
    return describe_image(read_grey(path))


def time_detectors(paths):
    """The milliseconds for each decoded image, by detector."""
    images = [read_grey(path) for path in paths]
    times = {"SIFT": [], "ORB": []}
    for name, detector in (("SIFT", cv2.SIFT_create()), ("ORB", cv2.ORB_create())):
        for image in images:
            start = time.perf_counter()
            detector.detectAndCompute(image, None)
            times[name].append(1000 * (time.perf_counter() - start))
    return times


def find_homographies(pairs):
    """For each pair of paths, the homography from the first to the second in pixels, or None."""
    described = {path: describe_file(path) for path in {path for pair in pairs for path in pair}}
    homographies = []
    for first, second in pairs:
        (from_points, from_descriptors), (to_points, to_descriptors) = described[first], described[second]
        neighbours = cv2.BFMatcher().knnMatch(np.float32(from_descriptors), np.float32(to_descriptors), k=2)
        matches = [best for best, other in neighbours if best.distance < MAX_RATIO * other.distance]
        homography, _ = cv2.findHomography(
            from_points[[match.queryIdx for match in matches]],
            to_points[[match.trainIdx for match in matches]],
            cv2.RANSAC,
            RANSAC_THRESHOLD_PX,
        )
        homographies.append(None if homography is None else homography.ravel().tolist())
    return homographies


def search_collection(paths, queries, cache_path):
    """For each query file, the milliseconds and the indices of the verified images, the best first."""
    if not os.path.exists(cache_path):
        with Pool() as pool:
            points, descriptors = zip(*pool.map(describe_file, paths, 50))
        np.savez(cache_path, np.concatenate(points), np.concatenate(descriptors), [len(p) for p in points])
    points, descriptors, counts = np.load(cache_path).values()
    owners = np.repeat(np.arange(len(counts)), counts)
    descriptors = np.float32(descriptors)
    index = cv2.flann_Index(descriptors, {"algorithm": 1, "trees": 4})

    def count_inliers(image):
        query_points, query_descriptors = describe_image(image)
        if len(query_points) == 0:
            return
        rows, distances = index.knnSearch(np.float32(query_descriptors), NEIGHBOUR_COUNT + 1, params={"checks": 32})
        # The ratio test, against a neighbour that is far enough down not to be a copy. The distances are squared.
        query_indices, ranks = np.nonzero(distances[:, :-1] < MAX_RATIO**2 * distances[:, -1:])
        rows = rows[query_indices, ranks]
        votes = np.bincount(owners[rows], minlength=1)
        for owner in np.argsort(-votes)[:CANDIDATE_COUNT]:
            if votes[owner] < MIN_INLIERS:
                break
            selected = owners[rows] == owner
            from_points, to_points = query_points[query_indices[selected]], points[rows[selected]]
            _, mask = cv2.findHomography(from_points, to_points, cv2.RANSAC, RANSAC_THRESHOLD_PX)
            yield len(np.unique(to_points[mask.ravel() == 1], axis=0)), int(owner)

    results = []
    for path in queries:
        start = time.perf_counter()
        image = read_grey(path)
        scored = sorted([*count_inliers(image), *count_inliers(cv2.flip(image, 1))], reverse=True)
        matches = [owner for inlier_count, owner in scored if inlier_count >= MIN_INLIERS]
        results.append({"milliseconds": 1000 * (time.perf_counter() - start), "matches": matches})
    return results


if __name__ == "__main__":
    function, *arguments = json.load(sys.stdin)
    functions = {f.__name__: f for f in (time_detectors, find_homographies, search_collection)}
    json.dump(functions[function](*arguments), sys.stdout)
