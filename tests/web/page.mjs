// The page in headless Chromium, on SwiftShader. A tab compiles its kernels once, so most tests share one.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { gzipSync } from "node:zlib";

import { SITE, Tab, finish, folder, linkTo, pixelsOf, rockfall, states } from "./support.mjs";

const GROUND = '[[static]]\nshape = { type = "plane" }\n';
const BEAM = `${GROUND}
[[body]]
name = "beam"
shape = { type = "box", size = [1, 1, 3] }
color = "#ff0000"
position = [0, 0.5, 0]
`;
const CRATES = `${GROUND}
[[body]]
shape = { type = "box", size = [0.5, 0.5, 0.5] }
color = "#ff0000"
position = [0, 0.4, 0]
velocity = [1, 0, 0]
grid = { count = [4, 3, 4], spacing = [0.8, 0.55, 0.8] }
`;
const GRAINS = `${GROUND}
[[particles]]
radius = 0.05
color = "#ff0000"
position = [0, 0.2, 0]
velocity = [0.5, 0, 0]
grid = { count = [8, 2, 8], spacing = 0.11 }
`;
const WALKERS = `
[crowd]
walkable = "POLYGON ((0 0, 12 0, 12 5, 0 5, 0 0))"
wall_height = 0.5

[[crowd.goal]]
name = "exit"
area = "POLYGON ((11 0, 12 0, 12 5, 11 5, 11 0))"

[[crowd.group]]
area = "POLYGON ((0 0, 6 0, 6 5, 0 5, 0 0))"
count = 20
goal = "exit"
color = "#ff0000"
`;
const RAMP = "v -4 0 -4\nv -4 0 4\nv 4 2 4\nv 4 2 -4\nf 1 2 3 4\n";

const isRed = ([red, green, blue]) => red / 2 > Math.max(green, blue);
const isPanel = (pixel) => pixel.every((channel) => channel === 27);

// A page keeps its device to itself, so this takes note of it, and with `bytes`, gives it a smaller largest buffer.
const watchDevice = (bytes) => `{
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (wanted) {
    if (${bytes}) wanted.requiredLimits.maxStorageBufferBindingSize = ${bytes};
    return (window.device = await request.call(this, wanted));
  };
}`;

let shared;
let runs = 0;
// The shared tab, once it has run a scene to a step.
const runTo = (text, step, more = "") => runLink(linkTo(text, more), step);

async function runLink(link, step) {
  // A link that is the same as the last would not be followed. The page drops `run` once it has begun.
  const hash = `${link}&until=${step}&run=${runs++}`;
  if (shared) await shared.follow(hash);
  else shared = await Tab.open(hash, { before: watchDevice(1 << 27) });
  await shared.page.waitForFunction(() => !location.hash.includes("&run="));
  await shared.shows("status", new RegExp(`step ${step}, .*paused`));
  return shared;
}

afterEach(() => shared?.assertQuiet());
after(finish);

test("the site is under 4 MB compressed, and has a picture of every built-in scene", () => {
  const files = readdirSync(SITE, { recursive: true })
    .map((name) => join(SITE, name))
    .filter((path) => statSync(path).isFile());
  const bytes = files.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
  assert.ok(bytes < 4e6, `${bytes} bytes`);
  const pictures = rockfall("list")
    .trim()
    .split("\n")
    .map((line) => `${line.split(" ")[0]}.jpg`);
  assert.deepEqual(readdirSync(join(SITE, "gallery")).sort(), pictures.sort());
});

// Metres: the least that each thing has moved by then, and the most that the backends may differ by. The GPU packs a
// particle into fewer bits, which those that balance on each other magnify, natively as much as here.
for (const [name, text, count, moved, tolerance] of [
  ["rigid", CRATES, 48, 0.1, 0.0001],
  ["particle", GRAINS, 128, 0.1, 0.005],
  ["crowd", WALKERS, 20, 0.05, 0.0001],
]) {
  test(`a ${name} scene goes as on the native CPU backend, and is drawn`, async (context) => {
    const tab = await runTo(text, 45);
    await tab.countUntil("the things", isRed, (pixels) => pixels > 500 && pixels < 200_000);
    await tab.screenshot(name);
    await tab.save("k", "page.snap");
    writeFileSync(join(folder, "scene.toml"), text);
    rockfall("run scene.toml --backend cpu --steps 0 --out start.csv");
    rockfall("run scene.toml --backend cpu --steps 45 --out native.csv");
    rockfall("run scene.toml --backend cpu --steps 0 --resume page.snap --out page.csv");
    const [start, native, page] = ["start.csv", "native.csv", "page.csv"].map(states);
    assert.deepEqual([page.size, [...page.keys()]], [count, [...native.keys()]]);
    const apart = (other) =>
      [...page.values()].map((own) =>
        Math.hypot(...["x", "y", "z"].map((axis) => own[axis] - other.get(own.id)[axis])),
      );
    const [least, error] = [Math.min(...apart(start)), Math.max(...apart(native))];
    context.diagnostic(`the backends differ by ${error.toExponential(1)} m at most`);
    assert.ok(least > moved && error < tolerance, `moved ${least} m, and differs by ${error} m`);
  });
}

test("the canvas has the colours of a native picture, even when it pauses on a step that outgrew a buffer", async () => {
  const bed = GRAINS.replace("[8, 2, 8], spacing = 0.11", "[16, 4, 16], spacing = 0.1");
  const tab = await runTo(bed, 1);
  const { width, height } = await tab.page.locator("canvas").boundingBox();
  writeFileSync(join(folder, "scene.toml"), bed);
  rockfall(
    `render scene.toml --backend cpu --steps 0 --size ${Math.round(width)}x${Math.round(height)} --out native.png`,
  );
  const mean = (pixels) =>
    [0, 1, 2].map((channel) => pixels.reduce((sum, pixel) => sum + pixel[channel], 0) / pixels.length);
  const [native, page] = [pixelsOf(readFileSync(join(folder, "native.png"))), await tab.pixels()].map(mean);
  assert.ok(
    native.every((value, channel) => Math.abs(value - page[channel]) < 3),
    `${native} and ${page}`,
  );
});

test("a click on a particle shows what it is", async () => {
  const tab = await runTo(GRAINS, 2);
  await tab.page.mouse.click(300, 250);
  await tab.shows("status", /#\d+ chosen/);
  await tab.countUntil("the inspector's rows", isPanel, (pixels) => pixels > 10_000);
  await tab.screenshot("inspector");
});

test("a mistake is shown at its line and as text, and a link carries the scene once it is mended", async () => {
  const tab = await runTo(BEAM, 1);
  const markup = "<img src=x onerror=alert(1)>";
  await tab.page.fill("#text", BEAM.replace("position", `"${markup}"`));
  await tab.page.click("#run");
  assert.match(await tab.shows("mistake", /^scene:8: /), new RegExp(markup.slice(0, 18)));
  assert.equal(await tab.page.locator("#mistake *").count(), 0);
  assert.equal(
    await tab.page.locator("#text.faulty").evaluate((area) => area.style.getPropertyValue("--lines-before")),
    "7",
  );
  await tab.screenshot("mistake");

  const mended = `${BEAM}grid = { count = [3, 1, 1], spacing = 2 } # ünïcode ${markup}`;
  await tab.page.fill("#text", mended);
  await tab.page.press("#text", "Control+Enter");
  await tab.shows("status", /^3 bodies/);
  await tab.page.click("#copy-link");
  await tab.shows("note", /is copied/);
  const link = await tab.page.evaluate(() => navigator.clipboard.readText());
  await tab.follow(new URL(link).hash.slice(0, -9));
  await tab.shows("problem", /cannot be read.*cut short/s);
  await tab.follow(`#scene=${encodeURIComponent(markup)}`);
  await tab.shows("problem", /no built-in scene is called "<img/);
  await runTo(BEAM, 2);
  await tab.follow(new URL(link).hash);
  await tab.shows("status", /^3 bodies/);
  assert.equal(await tab.page.inputValue("#text"), mended);
});

test("the slider sets the count, and a scene past the device's limits is refused with one that fits", async () => {
  const tab = await runTo(CRATES, 1);
  await tab.page.locator("#count").fill("2.6");
  const [bodies] = (await tab.shows("status", /^\d{3} bodies/)).split(" ");
  assert.ok(bodies > 300 && bodies <= 400, bodies);
  assert.equal(await tab.text("count-text"), `${bodies}; 48 as written`);

  await tab.follow(linkTo(CRATES, "&count=3000000&until=0"));
  const [, fit] = (await tab.shows("problem", /too large/)).match(/About ([\d,]+) things fit/);
  await tab.screenshot("refused");
  await tab.page.click("#problem-action");
  await tab.shows("status", new RegExp(`^${fit.replaceAll(",", "")} bodies, step 0`));
});

test("a dropped mesh gets a scene, and a dropped scene finds its files", async () => {
  const tab = await runTo(BEAM, 1);
  await tab.drop({ "my ramp.OBJ": RAMP });
  await tab.shows("status", /^\d{3,} bodies/);
  assert.match(await tab.page.inputValue("#text"), /type = "mesh", file = "my ramp.OBJ"/);
  await tab.screenshot("dropped");

  const scene = `\ufeff${CRATES}[[static]]\nshape = { type = "mesh", file = "meshes/slope.obj" }\nposition = [20, 0, 0]`;
  await tab.drop({ "scene.toml": Buffer.from(scene, "utf16le") });
  await tab.shows("mistake", /scene:11: .*slope.obj.*not been given/);
  await tab.drop({ "slope.obj": RAMP });
  await tab.shows("status", /^48 bodies/);
  await tab.drop({ "broken.stl": "solid nothing" });
  await tab.shows("mistake", /broken.stl/);
});

test("the gallery starts a built-in scene, and each of them runs", async () => {
  const tab = await runTo(BEAM, 1);
  await tab.page.click("#gallery [value=seams]");
  await tab.shows("status", /^5 bodies, step [1-9]/);
  assert.equal(await tab.page.evaluate(() => location.hash), "#scene=seams");
  await tab.page.click("[data-command=pause]");
  await tab.shows("status", /paused/);
  for (const name of await tab.page.locator("#gallery button").allTextContents()) {
    await runLink(`#scene=${name}`, 2);
    await tab.screenshot(`scene-${name}`);
  }
});

test("the viewer obeys the mouse and the keys, and follows the canvas's size", async () => {
  const tab = await runTo(BEAM, 20);
  const { page } = tab;
  const framed = await tab.countUntil("the beam", isRed, (pixels) => pixels > 10_000);
  await page.mouse.click(300, 250);
  await tab.shows("status", /#0 chosen/);
  await page.mouse.click(300, 5);
  await page.mouse.wheel(0, 400);
  await tab.countUntil("the wheel to zoom out", isRed, (pixels) => pixels > 0 && pixels < framed / 3);
  await page.click("[data-command=frame]");
  await tab.countUntil("the beam framed again", isRed, (pixels) => pixels > framed * 0.9);
  await page.setViewportSize({ width: 1000, height: 300 });
  await tab.countUntil("the beam on a smaller canvas", isRed, (pixels) => pixels > framed / 8 && pixels < framed / 2);
  await page.setViewportSize({ width: 1000, height: 560 });

  // Each of these waits for the GPU: overlays, a step, going back, and a shot.
  for (const key of [..."15678n"]) await page.locator("canvas").press(key);
  await tab.shows("status", /step 21,/);
  await page.locator("canvas").press(",");
  await tab.shows("status", /step 12,/);
  await page.locator("canvas").press("b");
  await tab.shows("status", /^2 bodies/);
  for (const key of [..."15678"]) await page.locator("canvas").press(key);
  assert.equal((await tab.save("i", "picture.png")).toString("latin1", 1, 4), "PNG");
  await page.locator("canvas").press("m");
  await page.locator("canvas").press("n");
  await tab.shows("status", /step 13,/);
  assert.equal((await tab.save("m", "movie.gif")).toString("latin1", 0, 6), "GIF89a");
});

test("the report checks and times the GPU, and its result can be copied", async () => {
  const tab = await runTo(BEAM, 1, "&seconds=0");
  await tab.page.click("#report");
  await tab.shows("copy-report", /Copy/);
  await tab.page.click("#copy-report");
  await tab.shows("note", /The report is copied/);
  const report = await tab.page.evaluate(() => navigator.clipboard.readText());
  assert.match(report, /^## Rockfall .* on .*swiftshader.*\n\nThe backends agree, and runs repeat\./);
  for (const scene of ["pile", "chain", "sand", "crowd"])
    assert.match(report, new RegExp(`\\| ${scene} \\| 2 \\| yes \\|`));
  for (const scene of ["boxes", "particles", "crowd"]) assert.match(report, new RegExp(`### Times: ${scene}`));
  await tab.screenshot("report");
});

test("a lost device is told of, with what to do", async () => {
  const tab = await runTo(CRATES, 1, "&count=100");
  await tab.page.evaluate(() => window.device.destroy());
  await tab.shows("problem", /The GPU was lost.*Start again/s);
  await tab.screenshot("lost");
  await Promise.all([tab.page.waitForEvent("load"), tab.page.click("#problem-action")]);
  await tab.shows("status", /^48 bodies/);
  shared = undefined;
  await tab.close();
});

test("on a phone it fits the width, shows its progress, and obeys fingers", async () => {
  const phone = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };
  const tab = await Tab.open(linkTo(BEAM, "&until=1"), phone);
  const { page } = tab;
  await page.waitForFunction(() =>
    /compiling kernels: \d+ of \d+/.test(document.getElementById("progress-text").textContent),
  );
  await tab.screenshot("phone-compiling");
  await tab.shows("status", /paused/);
  assert.equal(
    await page.evaluate(() =>
      Math.max(document.documentElement.scrollWidth, document.querySelector("aside").scrollWidth),
    ),
    375,
  );
  const framed = await tab.countUntil("the beam", isRed, (pixels) => pixels > 5_000);

  const session = await page.context().newCDPSession(page);
  const swipe = async (from, to) => {
    for (const [type, places] of [
      ["touchStart", from],
      ["touchMove", to],
      ["touchEnd", []],
    ]) {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
    }
  };
  await swipe(
    [
      [90, 180],
      [290, 180],
    ],
    [
      [140, 180],
      [240, 180],
    ],
  );
  const pinched = await tab.countUntil("a pinch to zoom out", isRed, (pixels) => pixels > 0 && pixels < framed / 3);
  await swipe([[150, 100]], [[220, 70]]);
  await tab.countUntil("a drag to show the beam end on", isRed, (pixels) => pixels > 0 && pixels < pinched * 0.75);
  await page.touchscreen.tap(187, 180);
  await tab.shows("status", /#0 chosen/);
  await tab.screenshot("phone");
  const inspector = await tab.countUntil("the inspector", isPanel, (pixels) => pixels > 1_000);
  await page.tap("[data-command=panel]");
  await tab.countUntil("the panel", isPanel, (pixels) => pixels > inspector + 10_000);
  await page.touchscreen.tap(98, 25);
  await tab.shows("status", /step 2,/);
  await tab.close();
});

test("a browser with no WebGPU, or no GPU, is told what to do", async () => {
  for (const [before, advice] of [
    ["delete Navigator.prototype.gpu", /has no WebGPU.*current Chrome/s],
    ["GPU.prototype.requestAdapter = async () => null", /finds no GPU.*hardware acceleration/s],
  ]) {
    const tab = await Tab.open("", { before });
    await tab.shows("problem", advice);
    await tab.screenshot("no-webgpu");
    await tab.close();
  }
});
