import { useEffect, useRef, useState, type ReactNode } from 'react';
import { formatCount, formatDuration } from '@/lib/format';

interface ProgressProps {
  title: string;
  done: number;
  /** Null while it is not known. */
  total: number | null;
  /** Shown instead of the counts while there are none. */
  waiting?: string;
  /** For work whose recent rate says little about the rest. */
  secondsLeft?: number;
}

export function Progress({
  title,
  done,
  total,
  waiting = 'Starting…',
  secondsLeft: known,
}: ProgressProps): ReactNode {
  const estimatedSeconds = useSecondsLeft(done, total);
  const secondsLeft = known ?? estimatedSeconds;
  return (
    <div className="space-y-1.5 py-1">
      <div className="flex flex-wrap justify-between gap-x-4">
        <span className="truncate font-medium">{title}</span>
        <span className="text-muted tabular-nums">
          {total ? `${formatCount(done)} of ${formatCount(total)}` : waiting}
          {secondsLeft !== undefined && ` · about ${formatDuration(secondsLeft)} left`}
        </span>
      </div>
      <div
        role="progressbar"
        aria-label={title}
        aria-valuemax={total ?? undefined}
        aria-valuenow={total ? done : undefined}
        className="h-1 overflow-hidden rounded-full bg-line"
      >
        {total ? (
          <div
            className="h-full rounded-full bg-accent transition-[width] duration-500"
            style={{ width: `${(100 * done) / total}%` }}
          />
        ) : (
          <div className="h-full w-1/3 animate-sweep rounded-full bg-accent" />
        )}
      </div>
    </div>
  );
}

const RATE_WINDOW_MILLISECONDS = 30_000;

/** Estimated from the recent rate on the client, so neither a resumed job nor the server's clock can skew it. */
function useSecondsLeft(done: number, total: number | null): number | undefined {
  const samples = useRef<{ time: number; done: number }[]>([]);
  const [perSecond, setPerSecond] = useState(0);
  useEffect(() => {
    const time = performance.now();
    const earlier = samples.current.filter((sample) => sample.done > 0 && sample.done < done);
    const recent = earlier.filter((sample) => time - sample.time < RATE_WINDOW_MILLISECONDS);
    const first = recent[0] ?? earlier.at(-1);
    samples.current = [...recent, { time, done }];
    if (first && time - first.time > 500) setPerSecond((1000 * (done - first.done)) / (time - first.time));
  }, [done]);
  return total && done < total && perSecond > 0 ? (total - done) / perSecond : undefined;
}
