// Reads the training lesson's trace with the parser of Chrome DevTools' Performance panel, and checks that it nests
// each step's sections under the step: node check_trace.mjs NODE_MODULES LOGS
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, logs] = process.argv.slice(2);
const { analyzeTrace } = await import(pathToFileURL(`${modules}/@paulirish/trace_engine/analyze-trace.mjs`));
const { parsedTrace } = await analyzeTrace(`${logs}/trace.json`);

const steps = [...parsedTrace.data.Renderer.entryToNode.values()].filter((node) => node.entry.name === "step");
const recorded = readFileSync(`${logs}/events.jsonl`, "utf8").split("\n").filter((line) => line.includes('"type":"step"'));
assert.ok(recorded.length > 0);
assert.equal(steps.length, recorded.length);
for (const step of steps) {
  assert.deepEqual(step.children.map((child) => child.entry.name), ["data", "forward", "backward", "optimizer"]);
}
console.log(`Chrome's trace engine read all ${steps.length} steps with their sections`);
