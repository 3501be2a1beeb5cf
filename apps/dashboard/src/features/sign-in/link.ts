/** The key in a sign-in link, `URL/#key=KEY`. */
export function parseLinkKey(link: string): string | undefined {
  const key = /#key=([^&\s]+)/.exec(link)?.[1];
  // Unlike decodeURIComponent, this takes a link that was cut inside an escape.
  return key && (new URLSearchParams(`key=${key.replaceAll('+', '%2B')}`).get('key') ?? undefined);
}
