/** Edits of a label itself. */
import { formatCount } from '@kolmo/core';
import { invalidInput } from '../../platform/common/errors.js';
import { parseName } from '../../platform/common/text.js';
import type { EditOperation } from '../history/edit-repository.js';
import {
  alterName,
  deleteName,
  ensureNames,
  moveImagesToLabel,
  requireName,
  requireUnusedName,
  type NameRow,
} from '../history/name-repository.js';
import { formatNames } from '../history/summary.js';
import { parseLabels } from './labels.js';

/** Hues that are distinguishable on light and dark backgrounds. */
const PALETTE = [
  '#3b82f6',
  '#f59e0b',
  '#10b981',
  '#ec4899',
  '#8b5cf6',
  '#ef4444',
  '#06b6d4',
  '#84cc16',
  '#a16207',
  '#64748b',
];

export function getLabelColour({ id, colour }: { id: number; colour: string | null }): string {
  return colour ?? PALETTE[id % PALETTE.length];
}

function parseColour(text: string): string {
  if (/^#[\da-f]{6}$/i.test(text)) return text.toLowerCase();
  throw invalidInput(`Expected a colour such as "#3b82f6", but received "${text}".`);
}

export function createLabel(text: string, colour?: string | null): EditOperation {
  const name = parseName(text, 'A label');
  const chosen = colour ? parseColour(colour) : null;
  return async (edit) => {
    await requireUnusedName(edit, 'label', name, 'Choose another name.');
    const id = (await ensureNames(edit, 'label', [name]))(name);
    edit.names[0].after = await edit.tx.label.update({
      where: { id },
      data: { colour: chosen },
      select: { name: true, colour: true },
    });
    return `Created the label “${name}”`;
  };
}

export function renameLabel(from: string, to: string): EditOperation {
  const name = parseName(to, 'A label');
  return async (edit) => {
    const label = await requireName(edit, 'label', from);
    await alterName(edit, 'label', label, { name });
    return `Renamed “${label.attributes.name}” to “${name}”`;
  };
}

export function setLabelColour(name: string, text: string): EditOperation {
  const colour = parseColour(text);
  return async (edit) => {
    const label = await requireName(edit, 'label', name);
    await alterName(edit, 'label', label, { colour });
    return `Changed the colour of “${label.attributes.name}”`;
  };
}

export function deleteLabel(name: string): EditOperation {
  return async (edit) => {
    const label = await requireName(edit, 'label', name);
    const cached = await deleteName(edit, 'label', label);
    return `Deleted “${label.attributes.name}”, which ${formatCount(cached, 'image')} had`;
  };
}

export function mergeLabels(from: readonly string[], to: string): EditOperation {
  const into = parseName(to, 'A label');
  const names = parseLabels(from).filter((name) => name !== into);
  if (names.length === 0) throw invalidInput(`Name at least one other label to merge into "${into}".`);
  return async (edit) => {
    const sources: NameRow[] = [];
    for (const name of names) sources.push(await requireName(edit, 'label', name));
    const id = (await ensureNames(edit, 'label', [into]))(into);
    await moveImagesToLabel(
      edit,
      sources.map((source) => source.id),
      id,
    );
    for (const source of sources) await deleteName(edit, 'label', source, id);
    return `Merged ${formatNames(names, 'label')} into “${into}”`;
  };
}
