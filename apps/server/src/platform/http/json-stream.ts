/** Parses JSON as it arrives. `JSON.parse` needs the whole text beside its result, at up to two bytes a character. */
import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { errorCodes } from 'fastify';
import { KolmoError } from '@kolmo/core';
import { parseExactNumber } from '../common/exact-json.js';
import { createSizeCheck, type JsonLimits } from './json-size.js';

class ExactTokenizer extends Tokenizer {
  constructor(byteLength: number) {
    // Any string fits, and so is built in one piece. The pages that no string reaches take no memory.
    super({ stringBufferSize: Math.max(byteLength, 64), numberBufferSize: 64 });
    // The library has no option for this. Its own decoder drops a U+FEFF at the start of a string.
    Object.assign(this['bufferedString'] as object, {
      decoder: new TextDecoder('utf-8', { ignoreBOM: true }),
    });
  }

  protected override parseNumber(source: string): number {
    return parseExactNumber(source) as number;
  }
}

/** The properties that Fastify's parser refuses. */
function poisonsPrototype(key: unknown, value: unknown): boolean {
  return (
    key === '__proto__' || (key === 'constructor' && Object.hasOwn(Object(value) as object, 'prototype'))
  );
}

/**
 * Accepts and returns what the parser of small bodies does. `chunks` is read to its end even after an error, so that
 * a client that is still sending receives the response.
 */
export async function parseJsonStream(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  byteLength: number,
  limits?: JsonLimits,
): Promise<unknown> {
  const [tokenizer, parser, countSign] = [
    new ExactTokenizer(byteLength),
    new TokenParser(),
    createSizeCheck(limits),
  ];
  let [result, failure]: unknown[] = [];
  tokenizer.onToken = (token) => {
    if (token.token !== TokenType.STRING) countSign(token.value);
    parser.write(token);
  };
  parser.onValue = ({ key, value, stack }) => {
    if (poisonsPrototype(key, value)) throw new SyntaxError(`The property "${key}" is not allowed.`);
    if (stack.length === 0) result = value;
  };
  tokenizer.onError = (error) => (failure ??= error);
  for await (const chunk of chunks) if (!failure) tokenizer.write(chunk);
  // It emits a final number without passing the parser's error to `onError`.
  await Promise.try(() => tokenizer.end()).catch((error: unknown) => (failure ??= error));
  if (failure instanceof KolmoError) throw failure;
  if (failure || result === undefined) throw new errorCodes.FST_ERR_CTP_INVALID_JSON_BODY();
  return result;
}
