/** Puts a feature of numbers and a metric together as a measure. */
import type { Comparison, Feature, Scanner } from '../base/measure.js';
import { choice, numeric, type OptionValues, refuseUnused } from '../base/options.js';
import { cosineScanner } from './cosine.js';
import { fitDistribution, readDistribution } from './distribution.js';
import { hybridScanner } from './hybrid.js';
import { massScanner } from './mass.js';
import { minkowskiScanner } from './minkowski.js';

export const metricOptions = {
  metric: choice(
    'How two vectors are compared',
    ['euclidean', 'cityblock', 'minkowski', 'chebyshev', 'cosine', 'mp', 'hddd'],
    'euclidean',
  ),
  p: numeric('The power in minkowski (auto is 3), mp and hddd (auto is 1)', { min: 0.1, max: 16 }, 'auto', [
    'auto',
  ]),
  sigma: numeric('How far mp and hddd widen a region, in standard deviations', { min: 0, max: 4 }, 0),
  bins: numeric(
    'The bins of equal share that mp and hddd count through',
    { min: 2, max: 255, integer: true },
    64,
  ),
  weight: choice('The reading of the weight in hddd', ['all', 'paper', 'scaled', 'dimension'], 'all'),
  alpha: numeric('The factor α of the weight in hddd', { min: 0.01, max: 1 }, 0.6),
};

type Settings = OptionValues<typeof metricOptions>;
type Metric = Omit<Comparison, 'feature' | 'pairMicroseconds'> & { readonly nanosecondsPerValue: number };

const USED_BY: Record<Exclude<keyof Settings, 'metric'>, Settings['metric'][]> = {
  p: ['minkowski', 'mp', 'hddd'],
  sigma: ['mp', 'hddd'],
  bins: ['mp', 'hddd'],
  weight: ['hddd'],
  alpha: ['hddd'],
};

const metrics: Record<Settings['metric'], (settings: Settings) => Metric> = {
  euclidean: () => geometric(0.2, (features) => minkowskiScanner(features, 2)),
  cityblock: () => geometric(0.2, (features) => minkowskiScanner(features, 1)),
  minkowski: (settings) => {
    const p = settings.p === 'auto' ? 3 : settings.p;
    return geometric(Number.isInteger(p) ? 0.5 : 2, (features) => minkowskiScanner(features, p));
  },
  chebyshev: () => geometric(0.2, (features) => minkowskiScanner(features, Infinity)),
  cosine: () => geometric(0.2, cosineScanner),
  mp: (settings) => ({ ...dataDependent(settings, massScanner), symmetric: true }),
  hddd: (settings) => {
    const metric = dataDependent(settings, hybridScanner);
    const nanosecondsPerValue = settings.weight === 'all' ? metric.nanosecondsPerValue + 0.2 : 1;
    return { ...metric, nanosecondsPerValue, symmetric: settings.weight === 'all' };
  },
};

export function vectorDistance(
  name: string,
  feature: Feature,
  length: number,
  settings: Settings,
): Comparison {
  for (const [option, users] of Object.entries(USED_BY)) {
    if (!users.includes(settings.metric)) {
      refuseUnused(name, metricOptions, settings, option, `it belongs to metric=${users.join('|')}`);
    }
  }
  const { nanosecondsPerValue, ...metric } = metrics[settings.metric](settings);
  return { ...metric, feature, pairMicroseconds: 0.01 + (length * nanosecondsPerValue) / 1000 };
}

function geometric(nanosecondsPerValue: number, open: (features: readonly Uint8Array[]) => Scanner): Metric {
  return { nanosecondsPerValue, symmetric: true, open };
}

function dataDependent(settings: Settings, scanner: typeof hybridScanner): Omit<Metric, 'symmetric'> {
  const p = settings.p === 'auto' ? 1 : settings.p;
  const fit = (population: readonly Uint8Array[]): Uint8Array => fitDistribution(population, settings.bins);
  return {
    nanosecondsPerValue: p === 1 ? 0.1 : 0.25,
    fit,
    open: (features, statistics = fit(features)) =>
      scanner(features, readDistribution(statistics), { ...settings, p }),
  };
}
