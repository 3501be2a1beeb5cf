import { graphql, type ResultOf } from '@/api/graphql';

/** What a tile needs of an image. */
export const GridImageFields = graphql(`
  fragment GridImageFields on Image {
    key
    labels
    missing
    thumbnailUrl
  }
`);

export type GridImage = ResultOf<typeof GridImageFields>;

export function getFileName(key: string): string {
  return key.slice(key.lastIndexOf('/') + 1) || key;
}
