import { createStore } from '@/lib/store';

/** Which of the shell's own dialogs is open. */
export const overlay = createStore<'navigation' | 'shortcuts' | null>(null);
