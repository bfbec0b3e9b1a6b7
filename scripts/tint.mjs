// Compiles WGSL files with Dawn, which needs no GPU for it. scripts/validate-wgsl runs this.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice();
device.pushErrorScope("validation");
let faults = 0;
for (const file of process.argv.slice(2)) {
  const { messages } = await device.createShaderModule({ code: readFileSync(file, "utf8") }).getCompilationInfo();
  console.log(`${basename(file)}: ${messages.length ? "FAILED" : "ok"}`);
  for (const { type, lineNum, message } of messages) console.log(`  ${file}:${lineNum}: ${type}: ${message}`);
  faults += messages.length;
}
process.exit(faults ? 1 : 0);
