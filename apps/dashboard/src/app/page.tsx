'use client';

export { CollectionsPage as default } from '@/features/collections/collections-page';
