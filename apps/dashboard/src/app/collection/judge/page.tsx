'use client';

export { JudgePage as default } from '@/features/judging/judge-page';
