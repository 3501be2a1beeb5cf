'use client';

export { SuggestionsPage as default } from '@/features/suggestions/suggestions-page';
