/**
 * The path below which the browser reaches Kolmo. This is a placeholder: the server replaces it in each file that it
 * sends, with the path of KOLMO_PUBLIC_URL or with nothing. So only concatenate it; the minifier may inline its length.
 */
export const BASE_PATH = '/__kolmo_base_path__';
