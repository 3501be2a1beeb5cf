import {
  Activity,
  Copy,
  FlaskConical,
  History,
  Images,
  KeyRound,
  Library,
  ListChecks,
  Map as MapIcon,
  Scale,
  ScanSearch,
  Settings2,
  Sparkles,
  Tags,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import { usePermission } from '@/api/role';

export interface Destination {
  label: string;
  icon: LucideIcon;
  /** The shortcut that goes there. */
  keys: string;
}

type ServerPage = Destination & { path: string; forAdmin?: boolean };

/** The pages of the whole server, in the sidebar's order. */
const serverPages: readonly ServerPage[] = [
  { path: '/', label: 'Collections', icon: Library, keys: 'g c' },
  { path: '/jobs/', label: 'Jobs', icon: Activity, keys: 'g j' },
  { path: '/keys/', label: 'Keys', icon: KeyRound, keys: 'g k', forAdmin: true },
];

/** Those that the signed-in key may use. */
export function useServerPages(): ServerPage[] {
  const isAdmin = usePermission('admin');
  return serverPages.filter(({ forAdmin }) => isAdmin || !forAdmin);
}

/** The pages of a collection. Each is `app/collection/PAGE/page.tsx`. */
export const collectionPages: readonly (Destination & { page: string; needsImages?: boolean })[] = [
  { page: '', label: 'Gallery', icon: Images, keys: 'g g' },
  { page: 'similar', label: 'Search', icon: ScanSearch, keys: 'g f', needsImages: true },
  { page: 'map', label: 'Map', icon: MapIcon, keys: 'g m', needsImages: true },
  { page: 'labels', label: 'Labels', icon: Tags, keys: 'g l' },
  { page: 'judge', label: 'Judge', icon: Scale, keys: 'g q', needsImages: true },
  { page: 'history', label: 'History', icon: History, keys: 'g h' },
  { page: 'suggestions', label: 'Suggestions', icon: Sparkles, keys: 'g u', needsImages: true },
  { page: 'duplicates', label: 'Duplicates', icon: Copy, keys: 'g d', needsImages: true },
  { page: 'audit', label: 'Audit', icon: ListChecks, keys: 'g a', needsImages: true },
  { page: 'runs', label: 'Runs', icon: FlaskConical, keys: 'g r' },
  { page: 'trash', label: 'Trash', icon: Trash2, keys: 'g t' },
  { page: 'settings', label: 'Settings', icon: Settings2, keys: 'g s' },
];
