import { RECALL_LEVELS } from '../metrics/precision-recall.js';
import type { Summary } from '../model/report.js';
import { describeProtocol, oneLine } from './layout.js';

// Okabe and Ito's colours, which people with colour blindness can tell apart. Dashes do the same in grey print.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000'];
const DASHES = ['none', '8 4', '2 3', '8 3 2 3'];
const PLOT = { left: 60, top: 20, width: 560, height: 380 };
const WIDTH = 640;
const LINE = 18;

/** The 11-point precision–recall curve of every measure, above a legend and the protocol. */
export function renderSvg(summary: Summary): string {
  const x = (recall: number): string => (PLOT.left + recall * PLOT.width).toFixed(1);
  const y = (precision: number): string => (PLOT.top + (1 - precision) * PLOT.height).toFixed(1);
  const bottom = PLOT.top + PLOT.height;
  const legendLine = (index: number): number => bottom + 62 + index * LINE;

  const grid = RECALL_LEVELS.flatMap((level) => [
    `<path d="M${x(level)} ${y(0)}V${y(1)}M${x(0)} ${y(level)}H${x(1)}" stroke="#e3e3e3"/>`,
    `<text x="${x(level)}" y="${bottom + 18}" text-anchor="middle">${level.toFixed(1)}</text>`,
    `<text x="${PLOT.left - 8}" y="${y(level)}" dy="4" text-anchor="end">${level.toFixed(1)}</text>`,
  ]);
  const curves = summary.measures.flatMap(({ measure, precisionRecall, map }, index) => {
    const stroke = `stroke="${COLOURS[index % COLOURS.length]}" stroke-dasharray="${DASHES[index % DASHES.length]}" stroke-width="2"`;
    const points = precisionRecall.map((precision, level) => `${x(RECALL_LEVELS[level])},${y(precision)}`);
    return [
      `<polyline points="${points.join(' ')}" fill="none" ${stroke}/>`,
      `<path d="M${PLOT.left} ${legendLine(index) - 4}h32" ${stroke}/>`,
      `<text x="${PLOT.left + 40}" y="${legendLine(index)}">${escape(measure)} (mAP ${map.toFixed(3)})</text>`,
    ];
  });
  const protocol = (describeProtocol(summary).match(/\S.{0,95}(?=\s|$)|\S+/g) ?? []).map(
    (line, index) =>
      `<text x="${PLOT.left}" y="${legendLine(summary.measures.length + index) + 6}" font-size="11" fill="#555">${escape(line)}</text>`,
  );
  const height = legendLine(summary.measures.length + protocol.length) + 6;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="sans-serif" font-size="12">`,
    '<title>Precision against recall</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...grid,
    `<text x="${x(0.5)}" y="${bottom + 38}" text-anchor="middle">Recall</text>`,
    `<text transform="translate(18 ${y(0.5)}) rotate(-90)" text-anchor="middle">Interpolated precision</text>`,
    ...curves,
    ...protocol,
    '</svg>\n',
  ].join('\n');
}

function escape(text: string): string {
  return oneLine(text).replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
}
