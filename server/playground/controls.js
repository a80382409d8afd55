// Controls, made from the option table as /openapi.json gives it.

const LOOK_OPTIONS = [
  "shading",
  "composite",
  "tone_mapping",
  "exposure",
  "antialias",
  "ground",
  "width",
  "height",
];

function propertiesOf(openapi, name = "Scene") {
  return openapi.components.schemas[name].properties;
}

// The keys under an option such as `ssao`, or none.
function innerOptionsOf(openapi, name) {
  const reference = propertiesOf(openapi)[name]?.$ref;
  return reference ? Object.entries(propertiesOf(openapi, baseName(reference))) : [];
}

function linearStops(low, high, count) {
  return Array.from({ length: count + 1 }, (_, i) =>
    Number((low + ((high - low) * i) / count).toFixed(6)),
  );
}

function logarithmicStops(low, high) {
  const DECADE = [1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9];
  const stops = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
    stops.push(...DECADE.map((step) => rounded(step * 10 ** power, 2)));
  return stops.filter((stop) => stop >= low && stop <= high);
}

// The values that a slider stops at. The table's limits are mostly far too wide to slide over, and
// a useful length depends on `span`, the metres in view.
function stopsFor({ type, minimum, maximum, description }, span) {
  let stops;
  if (type === "integer") {
    stops = [1, ...linearStops(0, 30, 30).flatMap((power) => [2 * 2 ** power, 3 * 2 ** power])];
  } else if (/\bmetres\b/i.test(description)) {
    // A length that may be zero is a tolerance, and so a small one.
    stops =
      minimum === 0
        ? [0, ...logarithmicStops(span / 1e4, span / 5)]
        : logarithmicStops(span / 500, span * 2);
  } else {
    stops =
      maximum - minimum > 4
        ? linearStops(minimum, minimum + 4, 80)
        : linearStops(minimum, maximum, 200);
  }
  return stops.filter((stop) => stop >= minimum && stop <= maximum);
}

function numberInputs(schema, title, set) {
  const isWhole = schema.type === "integer";
  const box = make("input", {
    type: "number",
    min: schema.minimum,
    max: schema.maximum,
    step: isWhole ? 1 : "any",
    placeholder: "default",
  });
  box.addEventListener("change", () => set(box.value === "" ? undefined : Number(box.value)));
  const slider = make("input", { type: "range", "aria-label": title });
  let stops = [];
  let shown;
  slider.addEventListener("input", () => set(stops[slider.value]));
  const show = (value, span) => {
    const isNumber = typeof value === "number";
    // Writing the same value again would wipe out what the user is typing.
    if (value !== shown || document.activeElement !== box)
      box.value = isNumber ? rounded(value, 5) : "";
    shown = value;
    stops = stopsFor(schema, span);
    const place = isNumber
      ? value
      : Number(/Default: ([\d.]*\d)/.exec(schema.description)?.[1] ?? Infinity);
    const index = stops.findIndex((stop) => stop >= place);
    slider.max = stops.length - 1;
    slider.value = index < 0 ? slider.max : index;
    slider.setAttribute("aria-valuetext", box.value || "default");
  };
  return { inputs: [box, slider], show };
}

function booleanInputs(set) {
  const box = make("input", { type: "checkbox" });
  box.addEventListener("change", () => set(box.checked));
  return { inputs: [box], show: (value) => (box.checked = value === true) };
}

function choiceInputs(schema, set) {
  const choices = schema.enum.map((value) => new Option(value));
  const select = make(
    "select",
    {},
    ...(schema.default ? [] : [new Option("default", "")]),
    ...choices,
  );
  select.addEventListener("change", () => set(select.value || undefined));
  return { inputs: [select], show: (value) => (select.value = value ?? "") };
}

// `set(key, value)` gets undefined when the user clears a value.
function makeControl(key, property, set) {
  const schema = { ...property, ...property.anyOf?.[0] };
  const title = titleOf(key.split(".").pop());
  const change = (value) => set(key, value);
  const { inputs, show } = schema.enum
    ? choiceInputs(schema, change)
    : schema.type === "boolean"
      ? booleanInputs(change)
      : numberInputs(schema, title, change);
  if (key === "width" || key === "height") inputs.pop();
  inputs[0].id = key;
  for (const input of inputs) input.setAttribute("aria-describedby", `${key}-hint`);
  const hint = make(
    "p",
    { class: "hint", id: `${key}-hint` },
    schema.description.replace(/ Default: .*/, ""),
  );
  const element = make(
    "div",
    { class: "control" },
    make("label", { for: key, title: key }, title),
    ...inputs,
    hint,
  );
  return {
    key,
    element,
    show(value, isChanged, span) {
      show(value ?? schema.default, span);
      element.classList.toggle("changed", isChanged);
    },
  };
}

// Returns the controls, and for each AO method the element that holds its own.
function makeControls(openapi, set) {
  const properties = propertiesOf(openapi);
  const controls = LOOK_OPTIONS.map((key) => makeControl(key, properties[key], set));
  byId("look-controls").append(...controls.map((control) => control.element));
  const groups = new Map();
  for (const method of properties.ao.enum) {
    const own = innerOptionsOf(openapi, method).map(([name, inner]) =>
      makeControl(`${method}.${name}`, inner, set),
    );
    groups.set(
      method,
      make(
        "div",
        { role: "group", "aria-label": titleOf(method) },
        ...own.map((control) => control.element),
      ),
    );
    controls.push(...own);
  }
  byId("method-controls").append(...groups.values());
  return { controls, groups };
}
