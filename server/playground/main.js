// The page's state, and the events that change it.

const AT_REST = { yaw: 0, pitch: 0, zoom: 1 };
const DRAFT_RAYS = 8;
const RAYS_PATIENCE_MS = 500;
const TYPING_PAUSE_MS = 250;
const BUFFERS_WITHOUT_AO = ["depth", "label", "normal"];

const state = {
  scene: null,
  lastJson: null, // of the last text that parsed
  changes: {}, // options that the controls lay over the scene, by dotted key
  used: {}, // the last reply
  buffer: "color",
  otherMethod: "off",
  language: "curl",
  orbit: null, // known once the scene's own camera has been reported
  move: AT_REST,
  isDragging: false,
};
let defaults = null;
let widgets = null;

const valueOf = (key) =>
  state.changes[key] ??
  valueAt(state.used, key) ??
  valueAt(state.scene.json, key) ??
  valueAt(defaults, key);
const currentMethod = () => valueOf("ao");

// What the query adds to the scene, leaving out the options of other methods.
function optionsFor(method) {
  const isOfOther = (key) => key.includes(".") && !key.startsWith(`${method}.`);
  const changes = Object.entries(state.changes).filter(([key]) => !isOfOther(key));
  const camera = state.orbit && state.move !== AT_REST ? state.orbit.optionsFor(state.move) : {};
  return {
    ...Object.fromEntries(changes),
    ...(method !== currentMethod() && { ao: method }),
    ...camera,
  };
}

function requestFor(method) {
  const isDraft =
    state.isDragging && method === "raytraced" && valueOf("raytraced.sample_count") > DRAFT_RAYS;
  return {
    method,
    options: { ...optionsFor(method), ...(isDraft && { "raytraced.sample_count": DRAFT_RAYS }) },
  };
}

function shownMethods() {
  const method = currentMethod();
  const hasWipe =
    state.otherMethod && state.otherMethod !== method && !BUFFERS_WITHOUT_AO.includes(state.buffer);
  return hasWipe ? [method, state.otherMethod] : [method];
}

async function findOrbit(scene, reply, signal) {
  const pivot = await findPivot(scene, reply.camera, signal);
  signal.throwIfAborted();
  const upAxis = scene.json?.up_axis ?? defaults.up_axis ?? (scene.json?.asset ? "y" : "z");
  state.orbit = new Orbit(reply, pivot, scene.json?.camera, upAxis);
}

const layers = new Layers();
const frames = new FrameLoop(async (signal) => {
  const { scene } = state;
  // After an edit, a moved camera stays moved, with no glimpse of the scene's own.
  if (!state.orbit && state.move !== AT_REST) {
    const { reply } = await scene.render({ ...optionsFor("off"), outputs: PROBE.outputs }, signal);
    await findOrbit(scene, reply, signal);
  }
  const { changes, isDragging } = state;
  const [main, other] = await layers.render(
    scene,
    state.buffer,
    shownMethods().map(requestFor),
    signal,
  );
  showLayers(main, other);
  if (!isDragging && changes === state.changes)
    state.used = { [main.method]: main.reply[main.method] };
  if (!state.orbit) await findOrbit(scene, main.reply, signal);
  showState();
});

function showState() {
  const { scene, changes, buffer, language, used } = state;
  const method = currentMethod();
  for (const control of widgets.controls)
    control.show(valueOf(control.key), control.key in changes, state.orbit?.span ?? 2.5);
  for (const [name, group] of widgets.groups) group.hidden = name !== method;
  widgets.markMethod(method);
  widgets.markBuffer(buffer);
  widgets.markLanguage(language);
  byId("reset-options").disabled = Object.keys(changes).length === 0;
  byId("reset-view").disabled = state.move === AT_REST;
  byId("editor").ariaInvalid = String(!scene.json);

  const request = {
    scene,
    used,
    options: optionsFor(method),
    output: outputOf(buffer),
    shading: valueOf("shading"),
  };
  const snippet = scene.json ? SNIPPETS[language](request) : "";
  if (snippet !== byId("snippet").value) {
    byId("snippet").value = snippet;
    byId("copied").textContent = "";
  }
  byId("copy").disabled = !snippet;
}

// How long the frame under way is worth waiting for. One with all its rays can take seconds.
function patienceAfter(changed) {
  if ("scene" in changed || "orbit" in changed) return 0;
  if (state.isDragging || !shownMethods().includes("raytraced")) return Infinity;
  return changed.isDragging ? 0 : RAYS_PATIENCE_MS;
}

function update(changed = {}) {
  const patience = patienceAfter(changed);
  Object.assign(state, changed);
  showState();
  frames.request(patience);
}

function setChanges(changes) {
  // The size decides how a scene is framed.
  const isResized = ["width", "height"].some((key) => changes[key] !== state.changes[key]);
  const isAnyCleared = Object.keys(state.changes).some((key) => !(key in changes));
  update({ changes, ...(isAnyCleared && { used: {} }), ...(isResized && { orbit: null }) });
}

function setOption(key, value) {
  const changes = { ...state.changes, [key]: value };
  if (value === undefined) delete changes[key];
  // An automatic radius brings its own bias, which would otherwise jump with the first step.
  const bias = valueOf("ssao.bias");
  const written = state.scene.json?.ssao?.bias ?? defaults.ssao.bias;
  if (key === "ssao.radius" && key in changes && bias !== written)
    changes["ssao.bias"] ??= rounded(bias, 5);
  setChanges(changes);
}

// An edit wins over the control or the orbit that lay over the edited key.
function editScene(
  library = state.scene.library,
  cameraIndex = state.scene.cameraIndex,
  start = {},
) {
  const scene = new Scene(byId("editor").value, library, cameraIndex);
  const before = state.lastJson;
  state.lastJson = scene.json ?? before;
  const isSame = (key) =>
    JSON.stringify(valueAt(before, key)) === JSON.stringify(valueAt(state.lastJson, key));
  const changes = Object.fromEntries(Object.entries(state.changes).filter(([key]) => isSame(key)));
  byId("cameras").replaceChildren(...scene.cameraNames.map((name) => new Option(name)));
  byId("cameras").selectedIndex = scene.cameraIndex;
  byId("camera-choice").hidden = scene.cameraNames.length === 0;
  showList(
    byId("files"),
    library.files.filter((file) => !file.uri).map((file) => make("li", {}, file.name)),
  );
  update({
    scene,
    changes,
    used: {},
    orbit: null,
    move: isSame("camera") ? state.move : AT_REST,
    ...start,
  });
}

// The text and library behind each entry of the list, so that leaving a scene loses no edits.
const drafts = new Map();
let openEntry = null;

function openSelected() {
  if (openEntry)
    drafts.set(openEntry, { text: byId("editor").value, library: state.scene.library });
  openEntry = byId("examples").selectedOptions[0];
  const { text, library } = drafts.get(openEntry);
  byId("editor").value = text;
  editScene(library, 0, { changes: {}, move: AT_REST });
}

function listScene(name, text, files) {
  const entry = new Option(name, name);
  drafts.set(entry, { text, library: new Library(files) });
  byId("examples").append(entry);
  return entry;
}

// Side files alone join the scene that is open.
async function openFiles(files) {
  const found = await sceneAmong(files);
  if (!found) {
    const kept = state.scene.library.files.filter(
      (old) => !files.some((file) => file.name === old.name),
    );
    return editScene(new Library([...kept, ...files]));
  }
  listScene(found.name, found.text, files).selected = true;
  openSelected();
}

function watchSource() {
  byId("examples").addEventListener("change", openSelected);
  byId("cameras").addEventListener("change", ({ target }) =>
    editScene(undefined, target.selectedIndex),
  );
  let typing;
  byId("editor").addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => editScene(), TYPING_PAUSE_MS);
  });
  byId("open").addEventListener("click", () => byId("chooser").click());
  byId("chooser").addEventListener("change", ({ target }) => {
    openFiles(chosenFiles(target.files)).catch(showProblem);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") droppedFiles(event.dataTransfer).then(openFiles).catch(showProblem);
    });
  }
}

function watchCamera() {
  const reset = () => update({ move: AT_REST });
  const move = (yaw, pitch, zoom, isDragging = false) => {
    const sum = {
      yaw: state.move.yaw + yaw,
      pitch: state.move.pitch + pitch,
      zoom: state.move.zoom * zoom,
    };
    update({ move: state.orbit?.limited(sum) ?? sum, isDragging });
  };
  watchOrbit({ move, reset, release: () => update({ isDragging: false }) });
  byId("reset-view").addEventListener("click", reset);
}

async function start() {
  const [openapi, info] = await Promise.all([getJson("openapi.json"), getJson("v1/info")]);
  const { ao, outputs } = propertiesOf(openapi);
  defaults = info.defaults;
  byId("device").textContent = `${info.version} · ${info.device.name}`;
  widgets = {
    ...makeControls(openapi, setOption),
    markMethod: makeSegments(byId("methods"), ao.enum, (method) => setOption("ao", method)),
    markBuffer: makeSegments(
      byId("buffers"),
      outputs.items.enum.filter((name) => !name.includes(".")),
      (buffer) => update({ buffer }),
    ),
    markLanguage: makeSegments(byId("languages"), Object.keys(SNIPPETS), (language) => {
      state.language = language;
      showState();
    }),
  };
  const other = byId("other-method");
  other.append(
    new Option("No wipe", ""),
    ...ao.enum.map((name) => new Option(methodTitle(name), name)),
  );
  other.value = state.otherMethod;
  other.addEventListener("change", () => update({ otherMethod: other.value }));
  byId("reset-options").addEventListener("click", () => setChanges({}));
  byId("copy").addEventListener("click", copySnippet);
  for (const { name, blob } of exampleFiles.filter(isJson))
    listScene(name, await blob.text(), exampleFiles.filter(isSideFile));
  watchSource();
  watchCamera();
  watchWipe();
  openSelected();
}

function startOrExplain() {
  showProblem(null);
  start().catch(showProblem);
}

byId("retry").addEventListener("click", () => (state.scene ? update() : startOrExplain()));
startOrExplain();
