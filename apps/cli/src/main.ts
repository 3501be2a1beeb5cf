import { KolmoError } from '@kolmo/core';
import { CommanderError } from 'commander';
import { warn } from './terminal/output.js';
import { createProgram } from './program.js';

const [FAILED, WRONG_USAGE] = [1, 2];
const USAGE_CODES = ['UNKNOWN_MEASURE', 'INVALID_OPTION', 'NEEDS_VECTORS'];

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else if (error instanceof KolmoError) {
    warn(`error: ${error.message} (${error.code})`);
    process.exitCode = USAGE_CODES.includes(error.code) ? WRONG_USAGE : FAILED;
  } else {
    console.error(error);
    process.exitCode = FAILED;
  }
}
