/** A file's bytes as the API takes them. */
export function toBase64(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',')[1] ?? '');
    reader.onerror = () =>
      reject(new Error('The browser could not read the file. It may have moved or changed.'));
    reader.readAsDataURL(file);
  });
}
