// Joins the page's controls to the engine. Text from a scene, a file or a link is only ever set as `textContent` or `value`.

import * as editor from "./editor.js";
import { readLink, writeLink } from "./link.js";
import * as notices from "./notices.js";
import init, { Page, builtIns, textOfFile } from "./rockfall.js";

const FIRST_SCENE = "quarry";
// Files that a scene can be written around, and the most bytes of any file.
const GROUNDS = /\.(obj|stl|gltf|glb|asc|tiff?)$/i;
const LARGEST_FILE = 256e6;

const $ = (id) => document.getElementById(id);
const spelt = (count) => count.toLocaleString("en");

let page, scenes;
// What was last asked for, as a link carries it.
let asked = {};
let hasFailed = false;
const droppedNames = new Set();

function setBusy(isBusy) {
  $("controls").disabled = $("transport").disabled = isBusy || hasFailed;
}

function fail(cause, detail = "") {
  if (hasFailed) return;
  hasFailed = true;
  setBusy(true);
  notices.showFailure(cause, detail, async () => {
    if (asked.text !== undefined) history.replaceState(null, "", await writeLink({ ...asked, count: undefined }));
    location.reload();
  });
}

// Runs the editor's text.
async function run({ count, until }, reframe) {
  if (hasFailed) return;
  const text = editor.text();
  const scene = scenes.find((own) => own.text === text)?.name;
  asked = { scene, text, count, until, seconds: asked.seconds };
  for (const button of $("gallery").children) button.ariaPressed = button.value === scene;
  editor.clearMistake();
  notices.clear();
  notices.showProgress("building the scene");
  history.replaceState(null, "", await writeLink(asked));
  // Building holds the thread, so the notice is drawn first.
  requestAnimationFrame(() => setTimeout(() => page.load(text, count, until, reframe)));
}

function start(text, options = {}) {
  editor.setText(text);
  return run(options, true);
}

async function followLink() {
  try {
    const link = await readLink(location.hash);
    const text = link.text ?? scenes.find((own) => own.name === (link.scene ?? FIRST_SCENE))?.text;
    if (text === undefined) throw new Error(`no built-in scene is called ${JSON.stringify(link.scene)}`);
    asked.seconds = link.seconds;
    await start(text, link);
  } catch (error) {
    if (hasFailed) return;
    notices.showProblem(
      "This link cannot be read",
      "Ask for it again, or pick a scene from the gallery.",
      error.message,
    );
  }
}

async function takeFiles(files) {
  if (hasFailed || $("controls").disabled || files.length === 0) return;
  let text;
  for (const file of files) {
    try {
      if (file.size > LARGEST_FILE) throw new Error(`it is larger than ${LARGEST_FILE / 1e6} MB`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      if (/\.toml$/i.test(file.name)) text = textOfFile(bytes);
      else keepFile(file.name, bytes);
    } catch (error) {
      return editor.showMistake(`cannot read ${file.name}: ${error.message}`, null);
    }
  }
  const ground = files.find((file) => GROUNDS.test(file.name));
  if (text !== undefined) await start(text);
  else if (files.some((file) => editor.text().includes(file.name))) await run(asked, true);
  else if (ground) page.writeScene(ground.name);
  else note(`${files.map((file) => file.name).join(", ")}: kept for a scene that names it.`);
}

function keepFile(name, bytes) {
  page.addFile(name, bytes);
  droppedNames.add(name);
}

function note(text) {
  $("note").textContent = text;
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    note(`${what} is copied.`);
  } catch {
    note(`${what} could not be copied. Select it, and copy it by hand.`);
  }
}

async function copyLink() {
  await copy(location.href, "The link in the address bar");
  const missing = [...droppedNames].filter((name) => asked.text.includes(name));
  if (missing.length > 0) $("note").append(` It does not carry ${missing.join(", ")}.`);
}

async function report() {
  setBusy(true);
  notices.clear();
  notices.showProgress("starting the report");
  const { vendor, architecture, device, description } =
    (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.info ?? {};
  page.report(
    asked.seconds,
    [vendor, architecture, device, description].filter(Boolean).join(" ") || "WebGPU",
    navigator.userAgent,
  );
}

const listeners = {
  progress: ({ text, parts }) => notices.showProgress(text, parts),
  running({ count, own, most, warnings }) {
    notices.clear();
    [$("count").max, $("count").value] = [Math.log10(most).toFixed(2), Math.log10(Math.max(count, 1))];
    const isFixed = count === own && asked.count > 2 * own;
    const written = count === own ? (isFixed ? "; it has nothing to make more of" : "") : `; ${spelt(own)} as written`;
    $("count").ariaValueText = $("count-text").textContent = spelt(count) + written;
    if (warnings.length > 0) note(warnings.join(" "));
  },
  status({ text, paused }) {
    $("status").textContent = text;
    document.querySelector("[data-command=pause]").textContent = paused ? "Play" : "Pause";
  },
  mistake({ text, line }) {
    notices.clear();
    editor.showMistake(text, line);
  },
  refused({ text, fit }) {
    const advice = fit ? `About ${spelt(fit)} things fit.` : "Make it smaller in its text.";
    const action = fit ? [`Run it with ${spelt(fit)}`, () => run({ ...asked, count: fit }, true)] : undefined;
    notices.showProblem("This scene is too large", advice, text, action);
  },
  scene: ({ text }) => start(text),
  report({ text }) {
    notices.clear();
    setBusy(false);
    $("report-text").value = text;
    $("report-text").hidden = $("copy-report").hidden = false;
    $("report-text").scrollIntoView({ block: "nearest" });
  },
  failed: ({ cause, text }) => fail(cause, text),
};

function addToGallery({ name, about, text }) {
  const picture = Object.assign(new Image(), { src: `gallery/${name}.jpg`, alt: "" });
  const button = Object.assign(document.createElement("button"), {
    value: name,
    title: about,
    onclick: () => start(text),
  });
  button.append(picture, name);
  $("gallery").append(button);
}

function connectControls() {
  const sliderCount = () => Number((10 ** $("count").value).toPrecision(2));
  $("count").oninput = () => ($("count-text").textContent = `about ${spelt(sliderCount())}`);
  $("count").onchange = () => run({ count: sliderCount() }, false);
  const runEdits = () => run({ count: asked.count }, false);
  editor.onRun(($("run").onclick = runEdits));
  for (const button of $("transport").querySelectorAll("button"))
    button.onclick = () => page.command(button.dataset.command);
  $("open").onclick = () => $("files").click();
  $("files").onchange = () => takeFiles([...$("files").files]).then(() => ($("files").value = ""));
  $("copy-link").onclick = copyLink;
  $("report").onclick = report;
  $("copy-report").onclick = () => copy($("report-text").value, "The report");
  addEventListener("hashchange", followLink);
  // The canvas takes every key that reaches it, and these are the browser's.
  const isBrowsers = (event) =>
    /^(Tab|F\d+)$/.test(event.key) || ((event.ctrlKey || event.metaKey) && event.key !== "Control");
  addEventListener(
    "keydown",
    (event) => event.target === $("rockfall") && isBrowsers(event) && event.stopPropagation(),
    true,
  );
}

async function main() {
  // A file that is dropped too early must not take the page's place.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") takeFiles([...event.dataTransfer.files]);
    });
  }
  if (!navigator.gpu) return fail(isSecureContext ? "no_webgpu" : "insecure");
  try {
    await init();
  } catch (error) {
    return fail("download", error.message);
  }
  // WebAssembly that runs out of memory ends with an exception and no panic.
  addEventListener("error", (event) => fail("other", event.message));
  addEventListener("unhandledrejection", (event) => fail("other", String(event.reason)));
  page = new Page((json) => {
    const message = JSON.parse(json);
    if (!hasFailed) listeners[message.type](message);
  });
  setInterval(() => hasFailed || page.check(), 1000);
  scenes = JSON.parse(builtIns());
  scenes.forEach(addToGallery);
  connectControls();
  setBusy(false);
  await followLink();
}

main();
