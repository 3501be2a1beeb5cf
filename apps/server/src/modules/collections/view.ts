import { checkView, viewKey, type IntensityWindow, type View } from '@kolmo/imaging';
import { signatureMeasure } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';

export function getView({ view }: Pick<Collection, 'view'>): View {
  return view as View;
}

export function isSameView(a: View, b: View): boolean {
  return viewKey(a) === viewKey(b);
}

export function parseView(input: {
  size?: number | null;
  mode?: View['mode'] | null;
  window?: number[] | null;
  channels?: number[] | null;
  stacks?: View['stacks'] | null;
}): View {
  const view = {
    size: input.size ?? undefined,
    mode: input.mode ?? undefined,
    window: (input.window ?? undefined) as IntensityWindow | undefined,
    channels: input.channels ?? undefined,
    stacks: input.stacks === 'pages' ? input.stacks : undefined,
  };
  checkView(view);
  return view;
}

/** Whether the collection's signatures have a version other than the current one. */
export function isOutdated({ signatureKey }: Collection): boolean {
  return signatureKey !== signatureMeasure.feature.key;
}
