import { WORKING_SIZE } from '@kolmo/distance';
import type { ViewRecord } from './setup.js';

/** Fills in the defaults, so that a report states every value. */
export function toViewRecord({
  size = WORKING_SIZE,
  mode = 'whole',
  window = null,
  channels,
}: Partial<ViewRecord>): ViewRecord {
  return { size, mode, window, ...(channels && { channels }) };
}

export function describeView({ size, mode, window, channels }: ViewRecord): string {
  return [
    `${mode === 'patches' ? 'patches' : 'whole image'}, working size ${size}`,
    ...(window ? [`window ${window.join(' to ')}`] : []),
    ...(channels ? [`channels ${channels.join(' ')}`] : []),
  ].join(', ');
}
