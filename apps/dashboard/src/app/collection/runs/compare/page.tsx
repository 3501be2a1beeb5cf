'use client';

export { ComparePage as default } from '@/features/runs/compare-page';
