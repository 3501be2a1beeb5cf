import { unescape } from 'node:querystring';

export interface Secrets {
  adminKey?: string;
  databaseUrl?: string;
}

const HIDDEN = '[hidden]';
/** A shorter secret would match inside ordinary words. The patterns still redact it by context. */
const MIN_SECRET_LENGTH = 8;

/** Each keeps its first group. */
const PATTERNS = [
  /(kolmo_)[\w-]{43}/g,
  /(kolmo_[\w-]{8}=)[\w-]+/g,
  /(Bearer )(?!KEY\b)[^\s"\\]+/gi,
  /([?&](?:signature|password)=)[^&\s"\\]+/g,
  /(:\/\/[^\s:/@"\\]*:)[^\s/"\\]+(?=@)/g,
];

/** Creates a function that redacts keys, cookies, signatures and the database password in text or a JSON line. */
export function createRedactor({ adminKey = '', databaseUrl = '' }: Secrets): (text: string) => string {
  const password = URL.parse(databaseUrl)?.password ?? '';
  const literals = [adminKey.trim(), password, unescape(password)]
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [JSON.stringify(secret).slice(1, -1), secret]);
  return (text) => {
    for (const literal of literals) text = text.replaceAll(literal, HIDDEN);
    for (const pattern of PATTERNS) text = text.replace(pattern, `$1${HIDDEN}`);
    return text;
  };
}
