import type { ReactNode } from 'react';
import { BASE_PATH } from '@/lib/base-path';

export function Logo({ className }: { className: string }): ReactNode {
  return <img src={`${BASE_PATH}/icon.svg`} alt="" className={className} />;
}
