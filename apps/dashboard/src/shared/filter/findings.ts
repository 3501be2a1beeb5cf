import type { graphql } from '@/api/graphql';

export type ImageIssue = ReturnType<typeof graphql.scalar<'ImageIssue'>>;

export const ISSUE_NAMES: Record<ImageIssue, string> = {
  BLURRY: 'Blurry',
  DARK: 'Dark',
  BRIGHT: 'Bright',
  LOW_INFORMATION: 'Low information',
  ODD_SIZE: 'Odd size',
};

export function isImageIssue(text: string): text is ImageIssue {
  return Object.hasOwn(ISSUE_NAMES, text);
}
