const LOCALE = 'en';

export function formatCount(count: number): string {
  return count.toLocaleString(LOCALE);
}

/** "1 image", "1,200 images". */
export function formatPlural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes >= 1e6 ? ['megabyte', 1e6] : ['kilobyte', 1e3];
  return (bytes / size).toLocaleString(LOCALE, { style: 'unit', unit, maximumSignificantDigits: 3 });
}

export function formatDistance(distance: number): string {
  return distance < 100 ? distance.toFixed(3) : formatCount(Math.round(distance));
}

export function formatDuration(seconds: number): string {
  if (seconds < 59.5) return `${Math.max(1, Math.round(seconds))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A line never breaks inside it. */
export function formatInstant(instant: string): string {
  return new Date(instant)
    .toLocaleString(LOCALE, { dateStyle: 'medium', timeStyle: 'short' })
    .replace(/\s/g, '\u00a0');
}

/** 0.834 as "83%". */
export function formatShare(share: number): string {
  return `${Math.round(share * 100)}%`;
}
