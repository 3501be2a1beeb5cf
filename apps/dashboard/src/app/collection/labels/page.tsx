'use client';

export { LabelsPage as default } from '@/features/labels/labels-page';
