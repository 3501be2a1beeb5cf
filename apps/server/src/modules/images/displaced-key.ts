interface KeyedImage {
  id: number;
  key: string;
}

const getSuffix = ({ id }: KeyedImage): string => ` (replaced, ${id})`;

export function hasDisplacedKey(image: KeyedImage): boolean {
  return image.key.endsWith(getSuffix(image));
}

/** The key of an image whose own key now belongs to another image. */
export function getDisplacedKey(image: KeyedImage): string {
  return hasDisplacedKey(image) ? image.key : image.key + getSuffix(image);
}
