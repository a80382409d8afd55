// Turns a buffer into something to look at. Depth and labels come as numbers, and get colours here.

function parseNpy(buffer, ArrayType) {
  return new ArrayType(buffer.slice(10 + new DataView(buffer).getUint16(8, true)));
}

function paint({ width, height }, values, colorOf) {
  const image = new ImageData(width, height);
  values.forEach((value, i) => {
    image.data.set(colorOf(value), 4 * i);
    image.data[4 * i + 3] = 255;
  });
  return image;
}

const NOTHING = [14, 16, 22];
const TOO_NEAR = [255, 255, 255];
const NEAR_TO_FAR = [
  [253, 236, 160],
  [240, 140, 80],
  [176, 62, 120],
  [78, 42, 132],
  [30, 34, 84],
];

function rampColor(share) {
  const place = clamp(share, 0, 1) * (NEAR_TO_FAR.length - 1);
  const step = Math.min(Math.floor(place), NEAR_TO_FAR.length - 2);
  return add(
    times(NEAR_TO_FAR[step], step + 1 - place),
    times(NEAR_TO_FAR[step + 1], place - step),
  );
}

// Linear in 1 / depth, or a floor that runs to the horizon would take all the colours.
function paintDepth(reply, buffer) {
  const depths = parseNpy(buffer, Float32Array);
  let [near, far] = [Infinity, 0];
  for (const depth of depths) {
    if (depth > 0 && depth < near) near = depth;
    if (depth > far && depth < Infinity) far = depth;
  }
  const range = 1 / near - 1 / far || 1;
  const ramp = linearStops(0, 1, 1023).map(rampColor);
  const colorOf = (depth) =>
    depth === Infinity
      ? NOTHING
      : depth > 0
        ? ramp[Math.round((1023 * (1 / near - 1 / depth)) / range)]
        : TOO_NEAR;
  const marks = far === 0 ? [] : far === near ? [0] : linearStops(0, 1, 4);
  const legend = marks.map((share) => [
    rampColor(share),
    `${rounded(1 / (1 / near - share * range), 3)} m`,
  ]);
  if (depths.includes(0)) legend.unshift([TOO_NEAR, "too near"]);
  if (depths.includes(Infinity)) legend.push([NOTHING, "too far"]);
  return { image: paint(reply, depths, colorOf), legend };
}

// Steps of the golden angle keep the hues of neighbouring labels apart.
function labelColor(label) {
  const wave = (third) =>
    150 + 85 * Math.cos(2.39996 * label + (2 * Math.PI * third) / 3) - 22 * (label % 3);
  return label === 0 ? NOTHING : [0, 1, 2].map(wave).map(Math.round);
}

function paintLabels(reply, buffer) {
  const MOST_LISTED = 200;
  const labels = parseNpy(buffer, Uint16Array);
  const colors = new Map(
    [...new Set(labels)].sort((a, b) => a - b).map((label) => [label, labelColor(label)]),
  );
  const legend = [...colors]
    .slice(0, MOST_LISTED)
    .map(([label, color]) => [
      color,
      `${label} ${reply.labels[label] ?? (label ? "" : "background")}`,
    ]);
  return { image: paint(reply, labels, (label) => colors.get(label)), legend };
}

const PAINTERS = { depth: paintDepth, label: paintLabels };
const outputOf = (buffer) => `${buffer}.${buffer in PAINTERS ? "npy" : "png"}`;

async function pictureOf(buffer, { reply, file }) {
  const painted = PAINTERS[buffer]?.(reply, await file.arrayBuffer());
  const bitmap = await createImageBitmap(painted?.image ?? file, { colorSpaceConversion: "none" });
  return { bitmap, legend: painted?.legend ?? [] };
}
