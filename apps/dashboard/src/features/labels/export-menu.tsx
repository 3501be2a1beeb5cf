import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { getFileUrl } from '@/api/files';
import { usePermission } from '@/api/role';
import { Button, getButtonClass } from '@/components/button';
import { DownloadLink } from '@/components/download';
import { SelectField } from '@/components/field';
import { Popover } from '@/components/menu';

const TABLES = {
  csv: 'CSV',
  tsv: 'TSV',
  xlsx: 'Excel',
  json: 'JSON',
  jsonl: 'JSON Lines',
  parquet: 'Parquet',
};

const EXPORTS: Record<string, { name: string; formats: Record<string, string> }> = {
  labels: { name: 'Labels', formats: TABLES },
  groups: { name: 'Query groups', formats: TABLES },
  judgements: { name: 'Judgements', formats: { ...TABLES, qrels: 'TREC qrels' } },
  'class-folders': { name: 'Images in class folders', formats: { zip: 'Zip' } },
};

export function ExportMenu(): ReactNode {
  const collection = useCollection().name;
  const mayTakeFiles = usePermission('curator');
  const [subject, setSubject] = useState('labels');
  const [requestedFormat, setRequestedFormat] = useState('csv');
  const { formats } = EXPORTS[subject];
  const format = requestedFormat in formats ? requestedFormat : Object.keys(formats)[0];
  return (
    <Popover
      label="Export"
      trigger={
        <Button icon={Download}>
          <span className="max-sm:sr-only">Export</span>
        </Button>
      }
    >
      <SelectField label="What" value={subject} onChange={(event) => setSubject(event.target.value)}>
        {Object.entries(EXPORTS).map(([value, { name }]) => (
          <option key={value} value={value} disabled={value === 'class-folders' && !mayTakeFiles}>
            {name}
          </option>
        ))}
      </SelectField>
      <SelectField label="Format" value={format} onChange={(event) => setRequestedFormat(event.target.value)}>
        {Object.entries(formats).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </SelectField>
      <DownloadLink
        href={getFileUrl(subject, { collection, format })}
        className={getButtonClass('primary', 'w-full')}
      >
        Download
      </DownloadLink>
    </Popover>
  );
}
