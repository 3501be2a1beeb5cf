'use client';

export { DuplicatesPage as default } from '@/features/duplicates/duplicates-page';
