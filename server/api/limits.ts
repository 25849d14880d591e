const MEGABYTE = 2 ** 20;

export const API_LIMITS = {
  /** Of a problem's folder, as it is sent. */
  uploadBytes: 192 * MEGABYTE,
  /** Of any other request. */
  bodyBytes: 32 * MEGABYTE,
  streams: 500,
};
