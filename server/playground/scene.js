// The editor's text with its files, as the server and the copied requests need it.

const membersOf = (object, write) =>
  Object.entries(object).map(([key, value]) => `${JSON.stringify(key)}: ${write(value)}`);

// JSON, in which `words` respells true, false and null.
function inOneLine(value, words = {}) {
  const write = (inner) => inOneLine(inner, words);
  if (Array.isArray(value)) return `[${value.map(write).join(", ")}]`;
  if (isObject(value)) return `{${membersOf(value, write).join(", ")}}`;
  return (typeof value !== "string" && words[value]) || JSON.stringify(value);
}

// The same, with a line for each key and for each object of a list.
function layOut(scene, words = {}) {
  const line = (value) => inOneLine(value, words);
  const block = (value) =>
    listOf(value).some(isObject) ? `[\n    ${value.map(line).join(",\n    ")}\n  ]` : line(value);
  return `{\n  ${membersOf(scene, block).join(",\n  ")}\n}`;
}

// Each holder and key where a scene may name a file.
function* placesOfFiles(holder) {
  if (!isObject(holder)) return;
  for (const key of ["file", "texture"]) yield [holder, key];
  for (const index of listOf(holder.faces).keys()) yield [holder.faces, index];
  for (const inner of [
    holder.environment,
    holder.material,
    ...listOf(holder.objects),
    ...listOf(holder.children),
  ])
    yield* placesOfFiles(inner);
}

// The page shows one picture, so one of the named cameras becomes the only one.
function withOneCamera(json, index) {
  if (!isObject(listOf(json?.cameras)[index]) || json.camera || json.asset) return json;
  const { cameras, ...rest } = json;
  const { name, outputs, width, height, ...camera } = cameras[index];
  return { ...rest, ...(width && { width }), ...(height && { height }), camera };
}

// Files with the ids under which the server holds them, so that each is uploaded once.
class Library {
  #ids = new Map();

  constructor(files) {
    this.files = files;
  }

  sideFilesOf(file) {
    return isModel(file) ? this.files.filter((other) => isSideFile(other) && !other.uri) : [];
  }

  async idOf(file) {
    if (!this.#ids.has(file)) this.#ids.set(file, postAsset(file, this.sideFilesOf(file)));
    return this.#ids.get(file).catch((error) => {
      this.#ids.delete(file);
      throw error;
    });
  }

  // Returns whether any of the ids was ours.
  async forget(ids) {
    const before = this.#ids.size;
    for (const [file, id] of this.#ids) if (ids.includes(await id)) this.#ids.delete(file);
    return this.#ids.size < before;
  }
}

class Scene {
  constructor(text, library, cameraIndex) {
    const written = parseObject(text);
    this.text = text;
    this.library = library;
    this.cameraNames = written?.asset
      ? []
      : listOf(written?.cameras).map((camera) => String(camera?.name));
    this.cameraIndex = cameraIndex < this.cameraNames.length ? cameraIndex : 0;
    // Null if the text is no JSON object. The server then says what is wrong with it.
    this.json = withOneCamera(written, this.cameraIndex);
  }

  // A copy of the JSON, and the places in it that name one of the user's files.
  copyWithPlaces() {
    const json = structuredClone(this.json);
    const places = [];
    for (const [holder, key] of placesOfFiles(json)) {
      const file = typeof holder[key] === "string" && findFile(this.library.files, holder[key]);
      if (file?.uri && key !== "file") holder[key] = file.uri;
      else if (file) places.push({ holder, key, file });
    }
    return { json, places };
  }

  async #body() {
    if (!this.json) return this.text;
    const { json, places } = this.copyWithPlaces();
    for (const { holder, key, file } of places) {
      if (key === "file") delete holder.file;
      holder[key === "file" ? "asset" : key] = await this.library.idOf(file);
    }
    return JSON.stringify(json);
  }

  async render(options, signal) {
    const UPLOAD_ROUNDS = 3;
    for (let round = 1; ; round++) {
      try {
        return await postRender(await this.#body(), options, signal);
      } catch (error) {
        const wasEvicted =
          error.code === "unknown_asset" && (await this.library.forget(listOf(error.ids)));
        if (!wasEvicted || round === UPLOAD_ROUNDS) throw error;
      }
    }
  }
}
