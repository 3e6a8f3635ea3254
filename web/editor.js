// The scene's text, with line numbers, and a mistake shown at its line.

const [area, numbers, mistake] = ["text", "line-numbers", "mistake"].map((id) => document.getElementById(id));

function changed() {
  area.classList.remove("faulty");
  numbers.textContent = area.value
    .split("\n")
    .map((_, index) => index + 1)
    .join("\n");
}

area.addEventListener("input", changed);
area.addEventListener("scroll", () => (numbers.scrollTop = area.scrollTop));

export const text = () => area.value;

export function setText(text) {
  area.value = text;
  area.scrollTo(0, 0);
  changed();
}

export function onRun(run) {
  area.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
}

export function clearMistake() {
  mistake.hidden = true;
  area.classList.remove("faulty");
}

// `line` is from 1, or null if no one line is at fault.
export function showMistake(message, line) {
  [mistake.textContent, mistake.hidden] = [message, false];
  area.classList.toggle("faulty", line !== null);
  if (line !== null) {
    area.style.setProperty("--lines-before", line - 1);
    area.scrollTo(0, line * parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2);
  }
  mistake.scrollIntoView({ block: "nearest" });
}
