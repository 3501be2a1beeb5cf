import { useState, type ComponentProps, type ReactNode } from 'react';
import { usePermission } from '@/api/role';
import { ImageGrid, type GridView } from '@/shared/images/grid';
import { useFreshLabels } from '@/shared/labelling/fresh-labels';
import { LabelBar } from '@/shared/labelling/label-bar';
import { useSelection, type FullList } from '@/shared/labelling/selection';

interface LabellingGridProps extends Omit<ComponentProps<typeof ImageGrid>, 'selection' | 'renderFooter'> {
  /** For a list that is read again after each change, and of which only a part is loaded. */
  fullList?: FullList;
  /** Starts with all of `fullList` selected. */
  isInitiallySelected?: boolean;
}

/** A `ImageGrid` whose images can be selected and labelled. Give it a new `key` when it shows another list. */
export function LabellingGrid({
  source: inputSource,
  fullList,
  isInitiallySelected,
  ...grid
}: LabellingGridProps): ReactNode {
  const [range, setRange] = useState([0, 0]);
  const source = useFreshLabels(inputSource, range, !fullList);
  const selection = useSelection(source, fullList, isInitiallySelected);
  const mayLabel = usePermission('curator');
  const renderBar = (view: GridView): ReactNode => (
    <LabelBar selection={selection} total={source.count} view={view} fullList={fullList} />
  );
  return (
    <ImageGrid
      {...grid}
      source={{
        ...source,
        onRange(start, end) {
          setRange([start, end]);
          source.onRange?.(start, end);
        },
      }}
      selection={mayLabel ? selection : undefined}
      renderFooter={mayLabel ? renderBar : undefined}
    />
  );
}
