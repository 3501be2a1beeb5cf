export const MAX_LABEL_FILE_BYTES = 250e6;
export const MAX_VECTOR_TEXT_BYTES = 500e6;
/** For NPY, NPZ and Parquet, both as stored and unpacked. */
export const MAX_BINARY_VECTOR_BYTES = 2000e6;
