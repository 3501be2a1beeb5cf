import { ApiError, createApiError } from '@/api/client';
import { HEADERS } from '@/api/endpoint';
import { BASE_PATH } from '@/lib/base-path';

/** The URL of one of the server's file routes. */
export function getFileUrl(name: string, query: Record<string, string | boolean> = {}): string {
  const search = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, String(value)]));
  return `${BASE_PATH}/files/${name}?${search.toString()}`;
}

/** Calls a file route. Rejects with an `ApiError` unless it succeeds. */
export async function fetchFile(url: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, { ...init, headers: HEADERS }).catch(() => {
    init.signal?.throwIfAborted();
    throw new ApiError('OFFLINE', 'The transfer broke off. Check that Kolmo is still running.');
  });
  if (response.ok) return response;
  throw createApiError((await response.json().catch(() => ({}))) as object, response);
}

/** Streams a file to an upload route, and returns the response body. */
export async function uploadFile<Answer>(url: string, body: Blob, signal?: AbortSignal): Promise<Answer> {
  return (await (await fetchFile(url, { method: 'POST', body, signal })).json()) as Answer;
}
