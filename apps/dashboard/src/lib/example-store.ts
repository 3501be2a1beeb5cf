import { clear, createStore, delMany, get, keys, set, type UseStore } from 'idb-keyval';

// The server does not store an uploaded example, so the browser keeps the last few for reload and Back.
const MAX_EXAMPLES = 20;

let store: UseStore | undefined;
const getStore = (): UseStore => (store ??= createStore('kolmo', 'examples'));

export async function storeExample(file: File): Promise<string> {
  const id = Date.now().toString(36);
  // A copy, since a File is only a reference to the disk.
  await set(id, new File([await file.arrayBuffer()], file.name, { type: file.type }), getStore());
  await delMany((await keys(getStore())).slice(0, -MAX_EXAMPLES), getStore());
  return id;
}

export async function readUploadedExample(id: string): Promise<File> {
  const file = await get<File>(id, getStore());
  if (file) return file;
  throw new Error(
    'The uploaded example stays in the browser that sent it, and is not in this one. Drop the image here again.',
  );
}

export function clearUploadedExamples(): Promise<void> {
  return clear(getStore());
}
