import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { parseExactJson } from '@/api/exact-json';
import { graphql } from '@/api/graphql';
import { Button } from '@/components/button';
import { Card } from '@/components/card';
import { FormError } from '@/components/field';
import { mergeMetadata } from '@/features/image/merge-metadata';
import { createPreference, useStore } from '@/lib/store';
import { useEdit } from '@/shared/history/edits';

const MetadataQuery = graphql(`
  query CurrentMetadata($collection: String!, $key: String!) {
    collection(name: $collection) {
      image(key: $key) {
        metadata
      }
    }
  }
`);

const SetImageMetadata = graphql(`
  mutation SetImageMetadata($collection: String!, $key: String!, $metadata: JSON, $expectedMetadata: JSON) {
    edit: setMetadata(
      collection: $collection
      images: { keys: [$key] }
      metadata: $metadata
      expectedMetadata: $expectedMetadata
    ) {
      id
      summary
    }
  }
`);

interface Draft {
  text: string;
  /** The stored metadata when the user began to type. */
  baseText: string;
}

/** Unsaved drafts by collection id and key. They outlast navigation and a reload of this tab. */
const drafts = createPreference<Record<string, Draft | undefined>>('metadata-drafts', {}, 'sessionStorage');

function formatMetadata(metadata: unknown): string {
  return metadata === null ? '' : JSON.stringify(metadata, null, 2);
}

function parseMetadataJson(text: string): unknown {
  try {
    return parseExactJson(text.trim() || 'null');
  } catch (cause) {
    throw new Error(`Expected JSON, such as {"batch": 7}. ${(cause as Error).message}.`, { cause });
  }
}

export function MetadataCard({
  imageKey: key,
  metadata,
}: {
  imageKey: string;
  metadata: unknown;
}): ReactNode {
  const { id: collectionId, name: collection } = useCollection();
  const draftId = `${collectionId} ${key}`;
  const savedText = formatMetadata(metadata);
  const { text, baseText } = useStore(drafts)[draftId] ?? { text: savedText, baseText: savedText };
  const setDraft = (draft?: Draft): void => drafts.set({ ...drafts.get(), [draftId]: draft });
  const edit = useEdit(SetImageMetadata, { inlineError: true, onDone: () => setDraft() });
  const save = useMutation({
    async mutationFn() {
      const [base, draft] = [baseText, text].map(parseMetadataJson);
      const current = (await request(MetadataQuery, { collection, key })).collection?.image?.metadata ?? null;
      const { value, conflicts } = mergeMetadata(base, draft, current);
      if (conflicts.length === 0)
        return edit.mutateAsync({ collection, key, metadata: value, expectedMetadata: current });
      setDraft({ text: formatMetadata(value), baseText: formatMetadata(current) });
      throw new Error(
        `Someone has meanwhile changed ${conflicts.join(' and ')}. Save again to overwrite that.`,
      );
    },
  });
  const isChanged = text !== baseText;
  return (
    <Card title="Metadata" onSubmit={() => save.mutate()}>
      <textarea
        aria-label="Metadata as JSON"
        placeholder='{ "batch": 7 }'
        spellCheck={false}
        rows={4}
        readOnly={save.isPending}
        className="block w-full rounded-md border border-edge bg-raised p-2.5 font-mono text-xs placeholder:text-muted"
        value={text}
        onChange={({ target: { value } }) =>
          setDraft(value === baseText ? undefined : { text: value, baseText })
        }
      />
      <FormError error={isChanged ? save.error : null} />
      <div className="flex items-center gap-2">
        <Button type="submit" needs="curator" busy={save.isPending} disabled={!isChanged}>
          Save
        </Button>
        {isChanged && (
          <>
            <Button variant="ghost" onClick={() => setDraft()}>
              Discard
            </Button>
            <p className="text-warning">Not saved yet</p>
          </>
        )}
      </div>
    </Card>
  );
}
