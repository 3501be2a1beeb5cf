import { KolmoError } from '@kolmo/core';
import type { Server } from '@kolmo/server';
import { Client } from './client.js';
import { warn } from '../terminal/output.js';

/** Does what the dashboard's button does. The server goes on without a demo that it cannot make. */
export async function requestDemo({ url, adminKey }: Server): Promise<void> {
  try {
    await new Client(url, adminKey, true).request('mutation { createDemo { id } }');
  } catch (error) {
    if (!(error instanceof KolmoError)) throw error;
    const taken = 'Another collection is called "demo". Rename it, and start again.';
    warn(`No demo was made. ${error.code === 'NAME_TAKEN' ? taken : error.message}`);
  }
}
