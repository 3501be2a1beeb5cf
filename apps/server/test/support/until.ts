import { setTimeout as sleep } from 'node:timers/promises';

/** Gives the first answer that is truthy. It asks ever more rarely, since asking takes the CPU from jobs. */
export async function until<Answer>(ask: () => Answer | Promise<Answer>): Promise<Answer> {
  for (let pause = 20; ; pause = Math.min(1.5 * pause, 300)) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(pause);
  }
}
