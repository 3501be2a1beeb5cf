/** `crypto.randomUUID` is absent on a page that is served over plain HTTP. */
export function createRandomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
