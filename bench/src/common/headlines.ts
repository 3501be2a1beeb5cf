/** The summary at the top of docs/performance.md. Its rows are copied from the page's other tables. */
import type { Summary } from './page.js';
import { markdownTable } from './table.js';

const ROW_PATTERNS = [
  /^\| searches through HTTP among a million/,
  /^\| top 20 of 1,000,000 sketches, recall .* pgvector HNSW/,
  /^\| top 20 of 1,000,000 sketches, exact +\|.* pgvector exact/,
  /^\| top 20 of 1,000,000 sketches, exact +\|.* usearch/,
  /^\| top 20 of 1,000,000 sketches, exact, with a filter that matches 10%/,
  /^\| from a new process to its first answer among a million/,
  /^\| top 20 of 1,000,000 vectors, recall .* pgvector HNSW/,
  /^\| top 20 of 1,000,000 vectors, recall .* FAISS/,
  /^\| import [\d,]+ small photos/,
];

export const headlines: Summary = {
  name: 'headlines',
  build(pageText) {
    const lines = pageText.split('\n');
    const rows = ROW_PATTERNS.map((pattern) => {
      // The last match, since the summary itself comes first.
      const line = lines.findLast((candidate) => pattern.test(candidate));
      if (!line) throw new Error(`No row of performance.md matches ${pattern}.`);
      return line
        .replaceAll(/ \(p99 [^)]*\)/g, '')
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim());
    });
    return markdownTable(['work', 'Kolmo', 'against', 'speed'], rows);
  },
};
