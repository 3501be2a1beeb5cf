import { Info } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { Card } from '@/components/card';
import { Checkbox } from '@/components/field';
import { Swatch } from '@/components/swatch';
import { AdoptButton } from '@/features/runs/actions';
import { DrillLink } from '@/features/runs/drill';
import {
  formatScore,
  getHeadlineMetrics,
  getRowLetter,
  getChartSeries,
  type Result,
  type Run,
} from '@/features/runs/run';
import { FigureTable } from '@/features/runs/table';
import { setParams } from '@/lib/params';

const ALWAYS_SHOWN = ['R-precision', 'nDCG', 'MRR'];

function formatSeconds(seconds: number): string {
  return `${seconds.toLocaleString('en', { maximumSignificantDigits: 3 })} s`;
}

export function ResultsCard({ run }: { run: Run }): ReactNode {
  const all = useSearchParams().has('all');
  const metrics = all ? run.metrics : [...getHeadlineMetrics(run), ...ALWAYS_SHOWN];
  const colours = new Map(getChartSeries(run).map(({ measure, colour }) => [measure, colour]));
  const chance = new Map(run.chance.map(({ metric, value }) => [metric, formatScore(value)]));
  const adoption = <span className="sr-only">Default measure</span>;
  return (
    <Card title="Results" description={run.outline.description}>
      <FigureTable label="Figures" head={['Measure', ...metrics, 'Scored', 'Time', adoption]} hasActions>
        {run.results.map((result) => (
          <tr key={result.measure}>
            <th scope="row">
              <span className="flex items-center gap-2 max-sm:w-28 max-sm:wrap-anywhere sm:whitespace-nowrap">
                <span className="w-3 shrink-0 text-xs text-muted">
                  {getRowLetter(run.measures.indexOf(result.measure))}
                </span>
                <Swatch colour={colours.get(result.measure)} />
                {result.measure}
              </span>
            </th>
            {metrics.map((metric) => (
              <td key={metric}>
                <Figure {...{ run, result, metric }} />
              </td>
            ))}
            <td className="text-muted">{result.exact ? 'exact scan' : 'query path'}</td>
            <td className="text-muted">{formatSeconds(result.seconds)}</td>
            <td className="py-0! text-right">
              <AdoptButton measure={result.measure} />
            </td>
          </tr>
        ))}
        {chance.size > 0 && (
          <tr className="text-muted">
            <th scope="row">
              <span className="pl-9 font-normal">chance</span>
            </th>
            {metrics.map((metric) => (
              <td key={metric}>{chance.get(metric)}</td>
            ))}
            <td colSpan={2} />
            <td />
          </tr>
        )}
      </FigureTable>
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-2">
        <p className="flex-1 basis-72 text-xs text-muted">
          <span className="md:hidden">The table scrolls sideways. </span>Each figure opens its queries.{' '}
          <span className="max-sm:hidden">± is half the width of the 95% interval.</span> Letters name the
          measures that a figure beats, by a paired randomisation test with Holm’s correction.
        </p>
        <Checkbox
          label="All metrics"
          checked={all}
          onChange={({ target }) => setParams({ all: target.checked ? 'yes' : null }, { replace: true })}
        />
      </div>
      {run.notes.length > 0 && (
        <ul aria-label="Notes" className="space-y-1">
          {run.notes.map((note) => (
            <li key={note} className="flex gap-2 wrap-anywhere">
              <Info className="mt-0.5 text-muted" />
              {note}
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

function Figure({ run, result, metric }: { run: Run; result: Result; metric: string }): ReactNode {
  const findMetric = ({ metrics }: Result): Result['metrics'][number] =>
    metrics.find(({ name }) => name === metric)!;
  const { mean, low, high, beats } = findMetric(result);
  const best = run.results.length > 1 && run.results.every((other) => findMetric(other).mean <= mean);
  const letters = beats.map((measure) => getRowLetter(run.measures.indexOf(measure)));
  return (
    <DrillLink
      drill={{ measure: result.measure, metric }}
      title={`${metric} of ${result.measure}: ${formatScore(low)} to ${formatScore(high)}`}
      className="-mx-1 inline-block px-1 py-0.5"
    >
      <span className={best ? 'font-semibold' : undefined}>{formatScore(mean)}</span>
      <span className="text-xs text-muted max-sm:hidden"> ±{formatScore((high - low) / 2)}</span>
      {letters.length > 0 && (
        <sup className="ml-1 font-medium text-accent-ink">
          <span className="sr-only">beats </span>
          {letters.length > 6
            ? `${letters.length} others`
            : letters.join(run.measures.length > 26 ? ',' : '')}
        </sup>
      )}
    </DrillLink>
  );
}
