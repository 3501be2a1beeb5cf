import { toast } from 'sonner';

const ERROR_DURATION_MS = 10_000;

export function showError(error: unknown): void {
  toast.error(error instanceof Error ? error.message : String(error), { duration: ERROR_DURATION_MS });
}

export function showDone(message: string): void {
  toast.success(message);
}
