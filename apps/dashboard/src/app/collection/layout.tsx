'use client';

export { CollectionScope as default } from '@/shell/collection-scope';
