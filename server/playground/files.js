// The files that a scene may name: the examples' and the user's. Each is {name, blob}.

const isModel = (file) => /\.(gltf|glb|obj|stl|ply|dae)$/i.test(file.name);
const isJson = (file) => /\.json$/i.test(file.name);
const isSideFile = (file) => !isModel(file) && !isJson(file);
const baseName = (name) => name.split(/[/\\]/).pop();

// An example's side file has a `uri`, so that a copied request needs nothing beside it.
const exampleFiles = Object.entries(JSON.parse(byId("example-files").textContent)).map(
  ([name, base64]) => ({
    name,
    blob: new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]),
    uri: `data:application/octet-stream;base64,${base64}`,
  }),
);

// As the server matches them: by path, then by a unique base name, then ignoring case.
function findFile(files, reference) {
  const unescaped = reference.replace(/(%[\da-f]{2})+/gi, (escapes) =>
    new URLSearchParams(`=${escapes}`).get(""),
  );
  const forms = [
    (name) => name.replace(/^\.\//, ""),
    baseName,
    (name) => baseName(name).toLowerCase(),
  ];
  for (const form of forms) {
    for (const name of [unescaped, reference]) {
      const found = files.filter((file) => form(file.name) === form(name));
      if (found.length === 1) return found[0];
    }
  }
  return undefined;
}

async function filesUnder(entry) {
  if (entry.isFile)
    return [{ name: entry.fullPath.slice(1), blob: await new Promise(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const files = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; )
    for (const inner of batch)
      if (!inner.name.startsWith(".")) files.push(...(await filesUnder(inner)));
  return files;
}

const chosenFiles = (list) => [...list].map((blob) => ({ name: blob.name, blob }));

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return chosenFiles(transfer.files);
  const files = (await Promise.all(entries.map(filesUnder))).flat();
  const prefix = entries.length === 1 ? entries[0].fullPath.length : 0;
  return files.map(({ name, blob }) => ({ name: name.slice(prefix), blob }));
}

function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}

async function gltfJsonOf({ name, blob }) {
  if (!/\.(gltf|glb)$/i.test(name) || blob.size < 20) return null;
  if ((await blob.slice(0, 4).text()) !== "glTF") return parseObject(await blob.text());
  const length = new DataView(await blob.slice(12, 16).arrayBuffer()).getUint32(0, true);
  return parseObject(await blob.slice(20, 20 + length).text());
}

// A glTF's camera counts only when the file is the whole request, so we post its bare node tree.
async function ownCameraOf(file) {
  const { asset, scene, scenes, nodes, cameras } = (await gltfJsonOf(file)) ?? {};
  const holdsCamera = (index) =>
    "camera" in nodes[index] || listOf(nodes[index].children).some(holdsCamera);
  if (!listOf(scenes?.[scene ?? 0]?.nodes).some(holdsCamera)) return null;
  const bare = nodes.map(({ mesh, skin, weights, extensions, ...placement }) => placement);
  const body = JSON.stringify({ asset, scene, scenes, cameras, nodes: bare });
  const { camera } = (await postRender(body, { ...PROBE, defaults: "builtin" })).reply;
  const { pose, ortho_height } = camera;
  return {
    pose,
    ...(ortho_height ? { ortho_height } : { fov_y_deg: fieldOfView(camera, PROBE.height) }),
  };
}

// The name and the text of the scene that opens `files`, or null if they are only side files.
async function sceneAmong(files) {
  const models = files.filter(isModel);
  for (const file of files.filter(isJson)) {
    const text = await file.blob.text();
    if (!models.length || parseObject(text)?.objects) return { name: file.name, text };
  }
  if (!models.length) return null;
  const objects = models.map(({ name }) => ({
    name: baseName(name),
    file: name.replaceAll("%", "%25"),
  }));
  // The render itself will report a model that is broken.
  const camera = models.length === 1 && (await ownCameraOf(models[0]).catch(() => null));
  const scene = camera ? { up_axis: "y", camera, objects } : { ground: true, objects };
  return { name: models.map(({ name }) => baseName(name)).join(", "), text: `${layOut(scene)}\n` };
}
