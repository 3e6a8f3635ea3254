// Gives WGSL files to Tint, the compiler of Chromium's WebGPU, through Dawn's backend that needs no GPU.
// A file's first line is a comment with the JSON of its compute pipeline, or with null.
// Usage: node tint.mjs FOLDER_WITH_NODE_MODULES FILE...

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, ...files] = process.argv.slice(2);
const { create } = await import(pathToFileURL(`${folder}/node_modules/webgpu/index.js`));
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice();

let refused = 0;
for (const file of files) {
    const code = readFileSync(file, "utf8");
    const compute = JSON.parse(code.slice(3, code.indexOf("\n")));
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code });
    if (compute) {
        device.createComputePipeline({ layout: "auto", compute: { module, ...compute } });
    }
    const error = await device.popErrorScope();
    if (error) {
        console.error(`Tint refuses ${file}: ${error.message}`);
        refused++;
    }
}
process.exit(refused > 0 || files.length === 0 ? 1 : 0);
