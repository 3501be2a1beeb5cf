'use client';

export { TrashPage as default } from '@/features/trash/trash-page';
