// The request as curl, Python and Drake YAML. The token is never written, only its variable.

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const curlFormWord = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
const PYTHON_WORDS = { true: "True", false: "False", null: "None" };

// The scene, naming its files by URI, and the names of those files.
function portable(scene) {
  const { json, places } = scene.copyWithPlaces();
  for (const { holder, key, file } of places) holder[key] = file.name.replaceAll("%", "%25");
  const files = places.flatMap(({ file }) => [file, ...scene.library.sideFilesOf(file)]);
  return { json, names: [...new Set(files)].map((file) => file.name) };
}

function asCurl({ scene, options, output }) {
  const { json, names } = portable(scene);
  const query = queryOf(options);
  const part = (name) =>
    `-F ${shellWord(`file=@${curlFormWord(`./${name}`)};filename=${curlFormWord(name)}`)}`;
  const lines = [
    `curl --fail-with-body -o ${output}`,
    ...(token ? ['-H "Authorization: Bearer $OVERCAST_TOKEN"'] : []),
    shellWord(`${ROOT}v1/render/${output}${query && "?"}${query}`),
    ...names.map(part),
    `${names.length ? "-F 'scene=@-;filename=scene.json'" : "--data-binary @-"} <<'JSON'`,
  ];
  return `${lines.join(" \\\n  ")}\n${layOut(json)}\nJSON\n`;
}

function nested(options) {
  const tree = {};
  for (const [key, value] of Object.entries(options)) {
    const [outer, inner] = key.split(".");
    tree[outer] = inner ? { ...tree[outer], [inner]: value } : value;
  }
  return tree;
}

function asPython({ scene, options, output }) {
  const { json, names } = portable(scene);
  const files = names.length
    ? { files: Object.fromEntries(names.map((name) => [name, name])) }
    : {};
  const keywords = Object.entries({ ...nested(options), outputs: [output], ...files });
  const headers = token
    ? ', headers={"Authorization": "Bearer " + os.environ["OVERCAST_TOKEN"]}'
    : "";
  // The client gives NPY as an array.
  const [buffer, format] = output.split(".");
  const saving =
    format === "npy"
      ? `np.save("${output}", frame.${buffer})`
      : `Path("${output}").write_bytes(frame.files["${output}"])`;
  const standard = [
    ...(token ? ["import os"] : []),
    ...(format === "npy" ? [] : ["from pathlib import Path"]),
  ];
  return [
    ...(standard.length ? [...standard, ""] : []),
    ...(format === "npy" ? ["import numpy as np"] : []),
    "import overcast",
    "",
    `client = overcast.Client(${JSON.stringify(ROOT.slice(0, -1))}${headers})`,
    `scene = ${layOut(json, PYTHON_WORDS)}`,
    "frame = client.render(",
    "    scene,",
    ...keywords.map(([key, value]) => `    ${key}=${inOneLine(value, PYTHON_WORDS)},`),
    ")",
    saving,
    "",
  ].join("\n");
}

// Drake sends the geometry and the camera itself, and no side files.
const NOT_FOR_DRAKE =
  /^(objects|ground|cameras?|width|height|outputs|depth|bake|time|animation|scene|up_axis|compare|environment\.(file|faces))($|\.)/;

function asDrake({ scene, options, used, shading }) {
  const written = scene.json.asset ? {} : scene.json;
  const flat = Object.entries(written).flatMap(([key, value]) =>
    isObject(value)
      ? Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item])
      : [[key, value]],
  );
  const all = { shading, ...Object.fromEntries(flat), ...options };
  // An automatic radius would follow Drake's scene, not this one.
  for (const key of ["ssao.radius", "ssao.bias"])
    if (used.ssao) all[key] = rounded(valueAt(used, key), 5);
  const lacksSky = "environment.file" in all || "environment.faces" in all;
  if (lacksSky && all.background === "environment") delete all.background;
  const kept = Object.entries(all).filter(([key]) => !NOT_FOR_DRAKE.test(key));
  return [
    "# Part of a CameraConfig. Drake supplies the geometry, the camera and the size.",
    ...(all.shading === "pbr"
      ? ["# Without shading=pbr, it keeps the look of RenderEngineVtk."]
      : []),
    ...(lacksSky ? ["# Drake sends no environment: name it in the server's config."] : []),
    ...(token ? ["# Replace $OVERCAST_TOKEN with the token, percent-encoded."] : []),
    "renderer_name: overcast",
    "renderer_class: !RenderEngineGltfClientParams",
    `  base_url: ${JSON.stringify(ROOT.slice(0, -1))}`,
    `  render_endpoint: "render?${token ? "token=$OVERCAST_TOKEN&" : ""}${queryOf(Object.fromEntries(kept))}"`,
    "",
  ].join("\n");
}

const SNIPPETS = { curl: asCurl, python: asPython, drake: asDrake };

// Pages on plain HTTP have no clipboard API, unless they are on localhost.
async function copySnippet() {
  const field = byId("snippet");
  const byCommand = () => (field.select(), document.execCommand("copy"));
  const isCopied = navigator.clipboard
    ? await navigator.clipboard.writeText(field.value).then(() => true, byCommand)
    : byCommand();
  byId("copied").textContent = isCopied ? "Copied" : "Selected: copy it with your keyboard";
}
