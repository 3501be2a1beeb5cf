import readExif from 'exif-reader';

export interface CaptureInfo {
  /** The camera's local time, as `2024-05-06T14:30:00`. */
  readonly capturedAt?: string;
  readonly camera?: string;
  /** In degrees, positive to the north and the east. */
  readonly latitude?: number;
  readonly longitude?: number;
}

const MAX_CAMERA_LENGTH = 100;
/** A camera whose clock was never set writes zeros, which parse as a date before this year. */
const MIN_YEAR = 1900;

function formatDate(date: unknown): string | undefined {
  // exif-reader parses the local time as if it were UTC.
  if (date instanceof Date && date.getUTCFullYear() >= MIN_YEAR && date.getUTCFullYear() <= 9999)
    return date.toISOString().slice(0, 19);
}

function cleanText(value: unknown): string {
  return typeof value === 'string' ? value.replaceAll(/\p{Cc}/gu, '').trim() : '';
}

function parseCoordinate(parts: unknown, isNegative: boolean, max: number): number | undefined {
  if (!Array.isArray(parts)) return undefined;
  const [degrees, minutes = 0, seconds = 0] = parts as number[];
  const value = degrees + minutes / 60 + seconds / 3600;
  if (value >= 0 && value <= max) return isNegative ? -value : value;
}

/** `exif` is an EXIF segment or a TIFF file. Damaged metadata gives no fields, since the image itself may be intact. */
export function parseCaptureInfo(exif: Buffer): CaptureInfo {
  let tags;
  try {
    tags = readExif(exif);
  } catch {
    return {};
  }
  const { Image: image = {}, Photo: photo = {}, GPSInfo: gps = {} } = tags;
  const [make, model] = [image.Make, image.Model].map(cleanText);
  // Many models repeat the make, as in "NIKON CORPORATION" and "NIKON D90".
  const camera = model.toLowerCase().startsWith(make.toLowerCase().split(' ')[0])
    ? model
    : `${make} ${model}`;
  const latitude = parseCoordinate(gps.GPSLatitude, gps.GPSLatitudeRef === 'S', 90);
  const longitude = parseCoordinate(gps.GPSLongitude, gps.GPSLongitudeRef === 'W', 180);
  return {
    capturedAt:
      formatDate(photo.DateTimeOriginal) ?? formatDate(photo.DateTimeDigitized) ?? formatDate(image.DateTime),
    camera: camera.trim().slice(0, MAX_CAMERA_LENGTH) || undefined,
    ...(latitude !== undefined && longitude !== undefined && { latitude, longitude }),
  };
}
