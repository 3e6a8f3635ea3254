// What is said over the picture: progress, and why something cannot be done.

const $ = (id) => document.getElementById(id);

const NATIVE = "Rockfall's command runs without a browser, and without a GPU.";
const FAILURES = {
  insecure: ["WebGPU needs a secure page", "Open this page over https, or from localhost."],
  no_webgpu: [
    "This browser has no WebGPU",
    `Open the page in a current Chrome, Edge, Firefox or Safari. On Linux it may have to be turned on: in Chrome at chrome://flags/#enable-unsafe-webgpu, and in Firefox as dom.webgpu.enabled. ${NATIVE}`,
  ],
  no_adapter: [
    "This browser's WebGPU finds no GPU",
    `Turn on hardware acceleration in the browser's settings, update the graphics driver, and restart the browser. On Linux, Chrome also needs chrome://flags/#enable-unsafe-webgpu and #enable-vulkan. ${NATIVE}`,
  ],
  device_lost: [
    "The GPU was lost",
    "Its driver was reset, or it ran out of time or memory. Start again with the scene's own count, or make the scene smaller. If WebGPU is then gone, restart the browser.",
  ],
  download: ["The engine could not be loaded", "Check the connection, and start again."],
  other: [
    "Rockfall has stopped",
    "The GPU or the page may have run out of memory. Start again with the scene's own count.",
  ],
};

// `parts` is how many are done of how many, if that is known.
export function showProgress(text, parts) {
  $("progress").hidden = false;
  $("progress-text").textContent = parts ? `${text}: ${parts[0] + 1} of ${parts[1]}` : text;
  if (parts) $("progress-bar").value = parts[0] / parts[1];
  else $("progress-bar").removeAttribute("value");
}

export function clear() {
  $("progress").hidden = $("problem").hidden = true;
}

// `action` is a button's label and what it does, if there is one.
export function showProblem(title, advice, detail, action) {
  clear();
  $("problem").hidden = false;
  [$("problem-title").textContent, $("problem-advice").textContent, $("problem-text").textContent] = [
    title,
    advice,
    detail,
  ];
  $("problem-action").hidden = !action;
  [$("problem-action").textContent, $("problem-action").onclick] = action ?? [];
}

// One that the page cannot go on after.
export function showFailure(cause, detail, startAgain) {
  const mayHelp = !["insecure", "no_webgpu", "no_adapter"].includes(cause);
  showProblem(
    ...FAILURES[cause],
    cause === "no_adapter" ? "" : detail,
    mayHelp ? ["Start again", startAgain] : undefined,
  );
  $("problem-close").hidden = true;
}

$("problem-close").addEventListener("click", clear);
