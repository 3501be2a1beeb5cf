import { execFile, spawn } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { QUICK_START } from '../../../server/test/support/server.js';
import { BIN, createTestDirectory, listening } from '../kolmo.js';
import { ROOT } from './pages.js';

const USUAL_ADDRESS = 'http://127.0.0.1:4000';

/** Does what a page says, in a new home folder that holds `files`. The server takes a free port. */
export class Reader {
  /** What the commands printed, and the operations' answers. */
  seen = '';
  private readonly home: string;
  private env: NodeJS.ProcessEnv;
  private server?: Awaited<ReturnType<typeof listening>>;

  constructor(files: Record<string, any>) {
    this.home = createTestDirectory(files);
    const bin = createTestDirectory();
    symlinkSync(BIN, join(bin, 'kolmo'));
    symlinkSync(join(ROOT, 'node_modules'), join(this.home, 'node_modules'));
    this.env = {
      HOME: this.home,
      PATH: [bin, join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
    };
  }

  async follow({ lang, text: written }): Promise<void> {
    const text = written.replaceAll(USUAL_ADDRESS, this.server?.url);
    const file = /^\/\/ (\S+)\n/.exec(text)?.[1];
    if (file) return writeFileSync(join(this.home, file), text);
    if (lang === 'graphql') return this.operate(text);
    if (lang === 'html') return this.operate(/\/\* GraphQL \*\/ `(.*?)`/s.exec(text)![1], this.env.READ_KEY);
    expect(lang).toBe('sh');
    for (const line of text.split(/(?<!\\)\n/)) await this.type(line);
  }

  async leave(): Promise<void> {
    await this.server?.stop('SIGKILL');
  }

  private async type(typed: string): Promise<void> {
    // Nothing is installed or built here: the checkout has it all.
    const line = typed.replace(/^npm start --/, 'kolmo serve').replace(/^npx /, '');
    if (line.startsWith('npm test')) return;
    if (line.startsWith('npm install ')) {
      const names = line.split(' ').slice(2);
      return expect(names.filter((name) => !existsSync(join(ROOT, 'node_modules', name)))).toEqual([]);
    }
    const options = { cwd: this.home, env: this.env };
    if (line.startsWith('kolmo serve')) {
      const command = line.replace('kolmo serve', `node ${QUICK_START.join(' ')} '${BIN}' serve --port 0`);
      this.server = await listening(spawn('bash', ['-c', `exec ${command}`], options));
      return this.jobsDone();
    }
    // `export A=$(...)` hides a failure, which `set -a` does not.
    const script = `set -ae\n${line.replace(/^export /, '')}\nprintf '\\0'; env -0`;
    const { stdout } = await promisify(execFile)('bash', ['-c', script], options).catch((error) => {
      throw new Error(`${typed}\n${error.stdout}${error.stderr}`);
    });
    const [printed, ...variables] = stdout.split('\0').slice(0, -1);
    this.seen += printed;
    this.env = Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s)));
  }

  private async operate(query: string, key?: string): Promise<void> {
    this.seen += JSON.stringify(await this.ask(query, key));
    await this.jobsDone();
  }

  private async ask(query: string, key = /#key=(\S+)/.exec(this.server!.output)![1]): Promise<any> {
    const response = await fetch(`${this.server!.url}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query }),
    });
    const { data, errors } = await response.json();
    expect({ query, errors }).toEqual({ query });
    return data;
  }

  private async jobsDone(): Promise<void> {
    for (; ; await sleep(100)) {
      const { nodes } = (await this.ask('{ jobs { nodes { state error { message } } } }')).jobs;
      expect(nodes.filter(({ error }) => error)).toEqual([]);
      if (nodes.every(({ state }) => state === 'SUCCEEDED')) return;
    }
  }
}
