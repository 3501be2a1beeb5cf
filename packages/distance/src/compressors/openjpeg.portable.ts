import { KolmoError } from '@kolmo/core/errors';

/** OpenJPEG's loader names Node's `fs`, which would stop the whole package from being bundled for a browser. */
export default function start(): never {
  throw new KolmoError(
    'UNKNOWN_MEASURE',
    'Measure "jpeg2000" runs only in Node. Use another, such as "jpeg".',
  );
}
