import type { ReactNode } from 'react';
import { CartesianGrid, Line, LineChart, Scatter, ScatterChart, Tooltip, XAxis, YAxis } from 'recharts';
import { Card } from '@/components/card';
import { Swatch } from '@/components/swatch';
import { DrillLink, openDrill } from '@/features/runs/drill';
import { formatScore, getChartSeries, type Run, type Series } from '@/features/runs/run';

const TEXT = { fill: 'var(--color-muted)', fontSize: 11 };
export const AXIS = { type: 'number', stroke: 'var(--color-edge)', tick: TEXT } as const;
export const CHART = {
  responsive: true,
  className: 'h-60 w-full',
  margin: { top: 8, right: 12, bottom: 14 },
};
export const TOOLTIP = {
  isAnimationActive: false,
  itemStyle: { color: 'var(--color-ink)', padding: 0 },
  contentStyle: {
    background: 'var(--color-raised)',
    borderColor: 'var(--color-line)',
    borderRadius: 8,
    fontSize: 12,
  },
  cursor: { stroke: 'var(--color-edge)' },
};

function getAxisLabel(value: string): { value: string; position: 'insideBottom'; offset: number } {
  return { value, position: 'insideBottom', offset: -8, ...TEXT };
}

export function Charts({ run }: { run: Run }): ReactNode {
  const series = getChartSeries(run);
  const { cutoffs } = run.outline;
  const findNearestCutoff = (k: number): string =>
    `P@${cutoffs.toSorted((a, b) => Math.abs(a - k) - Math.abs(b - k))[0]}`;
  const selection =
    series.length < run.results.length ? ` The best ${series.length} measures are shown.` : '';
  return (
    <div className="grid gap-5 *:min-w-0 @2xl:grid-cols-2 @5xl:grid-cols-3">
      <Card
        title="Precision and recall"
        description={`Precision as more of the relevant images are found.${selection}`}
      >
        <Curves
          title="Precision against recall"
          axis="recall"
          series={series}
          points={({ precisionRecall }) => precisionRecall}
          getX={(index) => index / 10}
          getMetric={() => 'mAP'}
        />
      </Card>
      <Card title="Precision at k" description="The share of the first k results that are relevant.">
        <Curves
          title="Precision against the number of results"
          axis="k"
          series={series}
          points={({ precisionCurve }) => precisionCurve}
          getX={(index) => index + 1}
          getMetric={findNearestCutoff}
        />
      </Card>
      <Card title="Speed and quality" description="mAP against time. Up and to the left is better.">
        <SpeedChart series={series} queries={run.outline.queries} />
      </Card>
    </div>
  );
}

interface CurvesProps {
  title: string;
  axis: string;
  series: Series[];
  points: (series: Series) => readonly number[];
  getX: (index: number) => number;
  /** The metric whose queries a point opens. */
  getMetric: (x: number) => string;
}

function Curves({ title, axis, series, points, getX, getMetric }: CurvesProps): ReactNode {
  const data = points(series[0]).map((_, index) => ({
    x: getX(index),
    values: series.map((line) => points(line)[index]),
  }));
  return (
    <>
      <LineChart {...CHART} data={data} aria-label={title}>
        <CartesianGrid stroke="var(--color-line)" vertical={false} />
        <XAxis
          {...AXIS}
          dataKey="x"
          domain={[0, 'dataMax']}
          label={getAxisLabel(axis)}
          allowDecimals={axis !== 'k'}
        />
        <YAxis {...AXIS} domain={[0, 1]} width={34} />
        <Tooltip
          {...TOOLTIP}
          formatter={(value) => formatScore(Number(value))}
          labelFormatter={(x) => `${axis} ${Number(x)}`}
        />
        {series.map(({ measure, colour }, nth) => (
          <Line
            key={measure}
            name={measure}
            dataKey={({ values }: (typeof data)[number]) => values[nth]}
            stroke={colour}
            strokeWidth={2}
            isAnimationActive={false}
            dot={false}
            activeDot={({ cx, cy, index }) => (
              <Point
                {...{ cx, cy, colour }}
                onClick={() => openDrill({ measure, metric: getMetric(getX(index)) })}
              />
            )}
          />
        ))}
      </LineChart>
      <Legend series={series} metric={getMetric(data.at(-1)!.x)} />
    </>
  );
}

function SpeedChart({ series, queries }: { series: Series[]; queries: number }): ReactNode {
  // Times are stored to the millisecond, and a logarithmic axis has no zero.
  const times = series.map(({ seconds }) => Math.max(1, 1000 * seconds) / queries);
  const minExponent = Math.floor(Math.log10(Math.min(...times)) - 0.05);
  const maxExponent = Math.ceil(Math.log10(Math.max(...times)) + 0.05);
  const ticks = Array.from({ length: maxExponent - minExponent + 1 }, (_, step) =>
    Number(`1e${minExponent + step}`),
  );
  return (
    <>
      <ScatterChart {...CHART} aria-label="mAP against the time of a query">
        <CartesianGrid stroke="var(--color-line)" vertical={false} />
        <XAxis
          {...AXIS}
          dataKey="time"
          name="ms a query"
          scale="log"
          domain={[ticks[0], ticks.at(-1)!]}
          ticks={ticks}
          label={getAxisLabel('milliseconds a query')}
        />
        <YAxis {...AXIS} dataKey="map" name="mAP" domain={[0, 1]} width={34} />
        <Tooltip {...TOOLTIP} formatter={(value) => formatScore(Number(value))} />
        {series.map(({ measure, colour, map }, nth) => (
          <Scatter
            key={measure}
            name={measure}
            data={[{ time: times[nth], map }]}
            isAnimationActive={false}
            shape={({ cx, cy }: { cx?: number; cy?: number }) => (
              <Point {...{ cx, cy, colour }} onClick={() => openDrill({ measure, metric: 'mAP' })} />
            )}
          />
        ))}
      </ScatterChart>
      <Legend series={series} metric="mAP" />
    </>
  );
}

function Point({
  colour,
  ...circle
}: {
  cx?: number;
  cy?: number;
  colour: string;
  onClick: () => void;
}): ReactNode {
  return (
    <circle r={6} fill={colour} stroke="var(--color-surface)" strokeWidth={2} cursor="pointer" {...circle} />
  );
}

/** Keyboard-accessible links to the queries that the points open. */
function Legend({ series, metric }: { series: Series[]; metric: string }): ReactNode {
  return (
    <div className="flex flex-wrap gap-x-1 text-xs">
      {series.map(({ measure, colour }) => (
        <DrillLink
          key={measure}
          drill={{ measure, metric }}
          className="flex min-w-0 items-center gap-1.5 px-1.5 py-1"
        >
          <Swatch colour={colour} />
          <span className="truncate">{measure}</span>
        </DrillLink>
      ))}
    </div>
  );
}
