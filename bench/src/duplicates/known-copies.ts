/**
 * Files of caltech-sample and corel-5k that are the same image already, each line one image. The list is
 * model-labelled, from the pairs that `copy` puts nearest, seen side by side. Frames of one animation, shots of one
 * scene and doubtful pairs are not on it, so they count as mistakes.
 */
export const KNOWN_COPIES: readonly (readonly string[])[] = [
  ['anchor/image_0011.jpg', 'anchor/image_0015.jpg'],
  ['beaver/image_0006.jpg', 'images/41000/41058.jpeg'],
  ['brontosaurus/image_0009.jpg', 'brontosaurus/image_0013.jpg'],
  ['buddha/image_0012.jpg', 'buddha/image_0013.jpg'],
  ['crocodile/image_0002.jpg', 'crocodile_head/image_0007.jpg'],
  ['crocodile/image_0009.jpg', 'crocodile_head/image_0012.jpg'],
  ['euphonium/image_0001.jpg', 'euphonium/image_0009.jpg'],
  // Each image of Faces_easy is a crop of the image of Faces with the same number.
  ...Array.from({ length: 15 }, (_, index) =>
    ['Faces', 'Faces_easy'].map((name) => `${name}/image_${String(index + 1).padStart(4, '0')}.jpg`),
  ),
  ['flamingo_head/image_0002.jpg', 'flamingo_head/image_0015.jpg'],
  ['grand_piano/image_0004.jpg', 'grand_piano/image_0006.jpg', 'grand_piano/image_0014.jpg'],
  ['hedgehog/image_0001.jpg', 'hedgehog/image_0010.jpg'],
  ['images/108000/108015.jpeg', 'images/108000/108041.jpeg'],
  ['llama/image_0001.jpg', 'llama/image_0010.jpg'],
  ['lobster/image_0001.jpg', 'lobster/image_0004.jpg'],
  ['lotus/image_0006.jpg', 'lotus/image_0015.jpg'],
  ['mayfly/image_0003.jpg', 'mayfly/image_0014.jpg'],
  ['menorah/image_0014.jpg', 'menorah/image_0015.jpg'],
  [
    'metronome/image_0005.jpg',
    'metronome/image_0006.jpg',
    'metronome/image_0010.jpg',
    'metronome/image_0011.jpg',
  ],
  ['pagoda/image_0007.jpg', 'pagoda/image_0013.jpg'],
  ['pigeon/image_0002.jpg', 'pigeon/image_0006.jpg'],
  ['platypus/image_0004.jpg', 'platypus/image_0008.jpg'],
  ['snoopy/image_0008.jpg', 'snoopy/image_0015.jpg'],
  ['stop_sign/image_0001.jpg', 'stop_sign/image_0005.jpg'],
  ['stop_sign/image_0011.jpg', 'stop_sign/image_0014.jpg'],
  ['water_lilly/image_0001.jpg', 'water_lilly/image_0009.jpg'],
  ['yin_yang/image_0010.jpg', 'yin_yang/image_0011.jpg', 'yin_yang/image_0012.jpg'],
];
