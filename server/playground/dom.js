// Small helpers. Text enters the page only through `make` and `textContent`, never as markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const rounded = (value, digits) => Number(value.toPrecision(digits));
const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const listOf = (value) => (Array.isArray(value) ? value : []);
const valueAt = (object, key) => key.split(".").reduce((inner, name) => inner?.[name], object);

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function showList(list, items) {
  list.replaceChildren(...items);
  list.hidden = items.length === 0;
}

const TITLES = {
  ao: "AO",
  ssao: "SSAO",
  raytraced: "Ray-traced",
  curl: "curl",
  drake: "Drake YAML",
};

function titleOf(name) {
  return TITLES[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

// Fills a radio group. Returns a function that marks one of its values.
function makeSegments(group, values, choose) {
  const radios = values.map((value) => make("input", { type: "radio", name: group.id, value }));
  group.replaceChildren(...radios.map((radio) => make("label", {}, radio, titleOf(radio.value))));
  group.addEventListener("change", (event) => choose(event.target.value));
  return (value) => radios.forEach((radio) => (radio.checked = radio.value === value));
}
