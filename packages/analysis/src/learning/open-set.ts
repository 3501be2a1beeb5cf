/**
 * Turns label scores into an answer that may be "unknown". A softmax alone cannot give that answer, since it shares all
 * probability among the known labels. So the best label's own score, its support, must also reach a threshold, which is
 * calibrated on the labelled images' leave-one-out scores.
 */
import { argMax } from '@kolmo/core/math';
import { calibrate, computeSoftmax } from './classifier.js';

/** Support falls exponentially at `rate` with the novelty that exceeds the mean of the label's images by `margin`. */
const NOVELTY_DECAY = { margin: 0.35, rate: 2 };

/**
 * The threshold rejects this share of labelled images that would have been named rightly: `minShare`, or more as long as
 * `minAccuracy` of all remain.
 */
const REJECTED = { minShare: 0.03, minAccuracy: 0.915 };

/** `default` serves where fewer than `MIN_TRIAL_COUNT` labelled images can be left out. */
const MIN_SUPPORT = { min: 0.25, max: 0.6, default: 0.15 };
const MIN_TRIAL_COUNT = 10;

/** The log odds that an image is of a known kind, for each unit of support above the threshold. */
const SUPPORT_SHARPNESS = 9;

/** The most trials that the softmax is calibrated on. */
const MAX_CALIBRATION_TRIALS = 2000;

export interface DecisionRule {
  readonly sharpness: number;
  readonly minSupport: number;
  /** The mean novelty of each label's images. */
  readonly labelNovelties: Float32Array;
}

/** An image's label scores, and how unlike the collection it is. */
export interface Evidence {
  readonly scores: Float32Array;
  readonly novelty: number;
}

export interface Prediction {
  /** The best label, even if the image is unknown. */
  readonly label: number;
  /** The probability that `label` is right. It is below 0.5 for an unknown image. */
  readonly confidence: number;
  readonly isUnknown: boolean;
}

/** About 1 for a typical image of `label`, and about 0 for an image that is like no labelled one. */
function computeSupport({ scores, novelty }: Evidence, label: number, labelNovelties: Float32Array): number {
  // Scores are centred, so a perfect one is 1 − 1 / the number of labels.
  const score = scores[label] / (1 - 1 / scores.length);
  return (
    score *
    Math.exp(-NOVELTY_DECAY.rate * Math.max(0, novelty - labelNovelties[label] - NOVELTY_DECAY.margin))
  );
}

/** `trials` are labelled images with their leave-one-out scores. */
export function fitDecisionRule(
  trials: readonly (Evidence & { labels: readonly number[] })[],
  labelNovelties: Float32Array,
): DecisionRule {
  const sharpness = calibrate(trials.slice(0, MAX_CALIBRATION_TRIALS));
  if (trials.length < MIN_TRIAL_COUNT) return { sharpness, minSupport: MIN_SUPPORT.default, labelNovelties };
  const supports = Float32Array.from(
    trials.flatMap((trial) => {
      const label = argMax(trial.scores);
      return trial.labels.includes(label) ? computeSupport(trial, label, labelNovelties) : [];
    }),
  ).sort();
  const rejectedShare = Math.max(REJECTED.minShare, supports.length / trials.length - REJECTED.minAccuracy);
  const threshold = supports[Math.floor(rejectedShare * trials.length)] ?? 0;
  return {
    sharpness,
    minSupport: Math.max(MIN_SUPPORT.min, Math.min(MIN_SUPPORT.max, threshold)),
    labelNovelties,
  };
}

/** The probability that an image is of a known kind, given the `support` of its best label. */
function computeKnownProbability(support: number, { minSupport }: DecisionRule): number {
  return 1 / (1 + Math.exp(SUPPORT_SHARPNESS * (minSupport - support)));
}

export function predictLabel(evidence: Evidence, rule: DecisionRule): Prediction {
  const { scores } = evidence;
  const label = argMax(scores);
  let odds = 0;
  for (let index = 0; index < scores.length; index++)
    odds += Math.exp(rule.sharpness * (scores[index] - scores[label]));
  const support = computeSupport(evidence, label, rule.labelNovelties);
  return {
    label,
    confidence: Math.fround(computeKnownProbability(support, rule) / odds),
    isUnknown: support < rule.minSupport,
  };
}

/** The probability that one of `labels` is right, if the image is of a known kind. */
export function computeLabelProbability(
  { scores }: Evidence,
  labels: readonly number[],
  { sharpness }: DecisionRule,
): number {
  const probabilities = computeSoftmax(scores, sharpness);
  return labels.reduce((sum, label) => sum + probabilities[label], 0);
}
