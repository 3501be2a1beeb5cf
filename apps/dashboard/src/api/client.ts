import type { TadaDocumentNode } from 'gql.tada';
import { print, type FormattedExecutionResult } from 'graphql';
import { ENDPOINT, HEADERS } from '@/api/endpoint';
import { parseExactJson } from '@/api/exact-json';

export type Operation<Result, Variables> = TadaDocumentNode<Result, Variables>;

/** A failed request, with the server's stable code, or OFFLINE if there was no response. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

/** Whether the same request may succeed later: the server was unreachable or failed, rather than refusing it. */
export function isTransient(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    /^(OFFLINE|UNKNOWN|RATE_LIMITED|INTERNAL_SERVER_ERROR|\w+_UNAVAILABLE)$/.test(error.code)
  );
}

/** The first error of a response. GraphQL and the file routes use the same format. */
export function createApiError(
  { errors }: Pick<FormattedExecutionResult, 'errors'>,
  { status }: Response,
): ApiError {
  const { message = `The server answered with HTTP status ${status}.`, extensions } = errors?.at(0) ?? {};
  return new ApiError((extensions?.code as string | undefined) ?? 'UNKNOWN', message);
}

/** JSON would write NaN and Infinity as null. As strings, the server refuses them and names the argument. */
function quoteNonFinite(_: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Result> {
  let body: FormattedExecutionResult<Result>;
  let response: Response | undefined;
  try {
    response = await fetch(ENDPOINT, {
      method: 'POST',
      headers: { ...HEADERS, 'Content-Type': 'application/json' },
      body: JSON.stringify({ query: print(operation), variables }, quoteNonFinite),
      signal,
    });
    body = parseExactJson(await response.text()) as typeof body;
  } catch {
    signal?.throwIfAborted();
    if (!response)
      throw new ApiError('OFFLINE', 'The server does not answer. Check that Kolmo is still running.');
    body = {};
  }
  if (body.errors?.length || !body.data) throw createApiError(body, response);
  return body.data;
}
