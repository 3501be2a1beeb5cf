'use client';

export { ImagePage as default } from '@/features/image/image-page';
