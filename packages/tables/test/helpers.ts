export const encodeText = (text) => new Uint8Array(Buffer.from(text));

export function npy(type, shape, data, fortran = false) {
  const header =
    `{'descr': '${type}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${`${shape}` ? `${shape},` : ''}), }`.padEnd(
      117,
    );
  return new Uint8Array(
    Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1'), Buffer.from(data.buffer)]),
  );
}
