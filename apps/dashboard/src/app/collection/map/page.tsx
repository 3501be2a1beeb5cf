'use client';

export { MapPage as default } from '@/features/map/map-page';
