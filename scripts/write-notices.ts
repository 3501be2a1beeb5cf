import { readFileSync, writeFileSync } from 'node:fs';
import { NOTICES_FILE, withLists } from './notices.ts';

writeFileSync(NOTICES_FILE, withLists(readFileSync(NOTICES_FILE, 'utf8')));
