import { firstClasses, folderData, tableData, withLabelFile } from './data.js';
import { RANDOM, type Study, type StudyRow } from './study.js';

const letter: Study = {
  title: 'Letter',
  differences:
    'The same 20,000 rows as in the NID paper. It does not say whether a query may find itself, so both protocols are ' +
    'shown. It compressed pictures of the letters, but the public data holds only their 16 attributes, so NRV2E ' +
    'compresses those: that row is no test of the published figure.',
  metric: 'P@20',
  publishedChance: 0.038,
  rows: [
    { name: 'Euclidean', measure: 'vector', published: 0.849, protocol: { includeQuery: true } },
    { name: 'Euclidean, query excluded', measure: 'vector', protocol: { sample: 2000 } },
    { name: 'NID', measure: 'nrv:input=vector,join=seq', published: 0.82 },
  ],
  claims: [
    ['NID', RANDOM.name],
    ['Euclidean', 'NID'],
  ],
  open: () => tableData('uci-letter/letter-recognition.data', { includeQuery: true, sample: 100 }),
};

/** gzip is the cheapest compressor here, so it can afford more queries. */
const MORE_TILES = { includeQuery: true, sample: 72 };

const textures: Study = {
  title: 'MIT textures',
  differences:
    'The papers cut 40 VisTex textures into 640 tiles and merged them into 15 classes. Here the 15 classes are 15 textures of `vistex-54`, ' +
    'another selection, with 16 tiles each. P@20 therefore cannot pass 0.80, and only the order of the methods compares. ' +
    'gzip and NRV2E see the tiles at their full 128×128, and JPEG 2000 at 64×64 to save time. The gzip and JPEG 2000 ' +
    'figures are from the thesis, and the others from the NID paper.',
  metric: 'P@20',
  publishedChance: 0.079,
  rows: [
    { name: 'gzip h', measure: 'gzip:join=h,formula=sum,size=128', published: 0.88, protocol: MORE_TILES },
    { name: 'gzip hi', measure: 'gzip:join=hi,formula=sum,size=128', published: 0.77, protocol: MORE_TILES },
    {
      name: 'gzip hi (ncd)',
      measure: 'gzip:join=hi,formula=ncd,size=128',
      published: 0.73,
      protocol: MORE_TILES,
    },
    { name: 'gzip v', measure: 'gzip:join=v,formula=sum,size=128', published: 0.6, protocol: MORE_TILES },
    { name: 'JPEG 2000 h', measure: 'jpeg2000:join=h,formula=sum', published: 0.89 },
    { name: 'JPEG 2000 v', measure: 'jpeg2000:join=v,formula=sum', published: 0.86 },
    { name: 'JPEG 2000 hi', measure: 'jpeg2000:join=hi,formula=sum', published: 0.51 },
    { name: 'JPEG 2000 hi (ncd)', measure: 'jpeg2000:join=hi,formula=ncd', published: 0.44 },
    { name: 'UCL', measure: 'nrv:join=seq,size=128', published: 0.8 },
    { name: 'Gabor', measure: 'gabor', published: 0.81 },
    { name: "Kolmo's context", measure: 'context' },
  ],
  claims: [
    ['gzip h', 'gzip v'],
    ['gzip h', 'gzip hi'],
    ['gzip hi', 'gzip v'],
    ['gzip hi', 'gzip hi (ncd)'],
    ['JPEG 2000 h', 'JPEG 2000 hi'],
    ['JPEG 2000 h', 'JPEG 2000 v'],
    ['JPEG 2000 hi', 'JPEG 2000 hi (ncd)'],
    ['UCL', RANDOM.name],
    ['Gabor', 'UCL'],
  ],
  async open() {
    const data = await folderData('vistex-54', { includeQuery: true, sample: 24 });
    return { ...data, images: firstClasses(data.images, 15) };
  },
};

const keywords: Study = {
  title: 'GroundTruth',
  differences:
    'The NID paper used 675 photographs of the University of Washington, relevant when they share a keyword. Here 200 photographs of ' +
    '`corel-5k` stand in, at 64×64. They have fewer keywords, so chance is lower, and at this size both pictures fit in the window of gzip.',
  metric: 'P@20',
  publishedChance: 0.414,
  rows: [
    { name: 'equation 4', measure: 'gzip:join=seq', published: 0.578 },
    { name: 'equation 5', measure: 'gzip:join=blocks', published: 0.602 },
    { name: "Kolmo's context", measure: 'context' },
  ],
  claims: [
    ['equation 4', RANDOM.name],
    ['equation 5', RANDOM.name],
    ['equation 5', 'equation 4'],
  ],
  async open() {
    const data = await folderData('corel-5k/images', { sample: 50 });
    return { ...data, images: await withLabelFile(data.images.slice(0, 200), 'corel-5k/keywords.csv') };
  },
};

const pairs: Study = {
  title: 'IAPR',
  differences:
    'The papers ranked 999 IAPR photographs for each image of seven pairs, and noted where its partner came. Here 50 pairs of `holidays` ' +
    'stand in. They show one scene twice, which is easier than one topic twice. Pictures are 128×128, so one picture overflows the ' +
    "window of gzip, as the papers' did. Our ranks are scaled from 99 candidates to 999, and lower is better. The NRV2E figures are from the " +
    'NID paper, and the gzip figures from the thesis, which found most of its variants worse than chance.',
  metric: 'rank',
  publishedChance: 499.5,
  rows: [
    { name: 'UCL seq', measure: 'nrv:join=seq,size=128', published: 501 },
    { name: 'UCL bytes', measure: 'nrv:join=bytes,size=128', published: 395 },
    { name: 'gzip seq', measure: 'gzip:join=seq,formula=sum,size=128', published: 486.29 },
    { name: 'gzip h', measure: 'gzip:join=h,formula=sum,size=128', published: 771.36 },
    { name: 'gzip hi', measure: 'gzip:join=hi,formula=sum,size=128', published: 707.5 },
    { name: "Kolmo's context", measure: 'context' },
  ],
  claims: [
    ['UCL bytes', 'UCL seq'],
    [RANDOM.name, 'gzip h'],
    [RANDOM.name, 'gzip hi'],
  ],
  async open() {
    const data = await folderData('holidays', { sample: 28 });
    return { ...data, images: firstClasses(data.images, 50, (size) => size === 2) };
  },
};

const corel: Study = {
  title: 'Corel',
  differences:
    'The NID paper used 20 classes of 100 photographs. `corel-1000` has 10 such classes, so only the order of the methods compares. ' +
    'The paper gives no constants for IRM and UFM, so `irm` and `ufm` are reconstructions.',
  metric: 'P@20',
  publishedChance: 0.05,
  rows: [
    { name: 'NID', measure: 'jpeg', published: 0.331 },
    { name: 'UFM', measure: 'ufm', published: 0.466 },
    { name: 'IRM', measure: 'irm', published: 0.275 },
    { name: "Kolmo's context", measure: 'context' },
  ],
  claims: [
    ['NID', RANDOM.name],
    ['NID', 'IRM'],
    ['UFM', 'NID'],
  ],
  open: () => folderData('corel-1000', { includeQuery: true }),
};

const LBP_ROWS: StudyRow[] = [
  { name: 'Euclidean', measure: 'lbp' },
  { name: 'm_p as published', measure: 'lbp:metric=mp,sigma=1' },
  { name: 'HDDD as published', measure: 'lbp:metric=hddd,sigma=1,weight=paper' },
  { name: "Kolmo's m_p", measure: 'lbp:metric=mp' },
  { name: "Kolmo's HDDD", measure: 'lbp:metric=hddd' },
];

function dissimilarities(title: string, folder: string, differences: string): Study {
  return {
    title,
    differences,
    metric: 'mAP',
    rows: LBP_ROWS,
    claims: [
      ['m_p as published', 'Euclidean'],
      ['HDDD as published', 'm_p as published'],
      ["Kolmo's m_p", 'Euclidean'],
      ["Kolmo's HDDD", "Kolmo's m_p"],
    ],
    open: () => folderData(folder, {}),
  };
}

export const studies: readonly Study[] = [
  letter,
  textures,
  keywords,
  pairs,
  corel,
  dissimilarities(
    'm_p and HDDD on Corel-1000',
    'corel-1000',
    'The same photographs as in the HDDD paper, which prints precision–recall curves and no figures; mAP sums up such a curve. ' +
      "It names no power p and no number of bins, so those are Kolmo's defaults. The rows called Kolmo's use its defaults throughout.",
  ),
  dissimilarities(
    'm_p and HDDD on Caltech-101',
    'caltech-sample',
    'The HDDD paper used all of Caltech-101. `caltech-sample` has the first 15 photographs of each class.',
  ),
];
