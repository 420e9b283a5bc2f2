// deno task fuzz [SECONDS] [WORD]: fresh inputs for every parser, or for those whose name holds WORD, on one core.
import { cpuUsage } from "node:process";
import { PARSERS } from "./parsers.ts";

const HANG_MS = 60_000;
const [seconds = "60", word = ""] = Deno.args;
const names = Object.keys(PARSERS).filter((name) => name.includes(word));
if (!(Number(seconds) > 0) || names.length === 0) {
  console.error(`Usage: deno task fuzz [SECONDS] [WORD]\nParsers: ${Object.keys(PARSERS).join(", ")}`);
  Deno.exit(2);
}

const spent = () => (cpuUsage().user + cpuUsage().system) / 1e6;
const findings = new Set();
let cases = 0;

function report(name, fault, input) {
  const cut = (key, value) =>
    key === "before" ? value.slice(-60) : key === "after" ? value.slice(0, 20) : value;
  const key = `${name} ${fault.replace(/\d+/g, "").slice(0, 40)} ${input.unit ?? ""}`;
  if (!findings.has(key)) console.log(`${name}: ${fault}\n  ${JSON.stringify(input, cut)}`);
  findings.add(key);
}

function startWorker() {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  return new Promise((resolve) => worker.onmessage = () => resolve(worker));
}

/** False if the parser hangs. */
function turn(worker, name) {
  return new Promise((resolve) => {
    let [input, watchdog] = [];
    worker.onmessage = ({ data }) => {
      clearTimeout(watchdog);
      if (data.isDone) return resolve(true);
      if (data.fault) return report(name, data.fault, input);
      [input, cases] = [data.input, cases + 1];
      watchdog = setTimeout(() => {
        report(name, "it hangs", input);
        resolve(false);
      }, HANG_MS);
    };
    worker.postMessage({ name, seed: crypto.getRandomValues(new Int32Array(1))[0] });
  });
}

// The next turn goes to the parser that has had the least time, so that the slow ones do not take it all.
const shares = new Map(names.map((name) => [name, 0]));
let worker = await startWorker();
while (spent() < Number(seconds)) {
  const [name, share] = [...shares].reduce((least, each) => each[1] < least[1] ? each : least);
  const before = spent();
  if (!await turn(worker, name)) {
    worker.terminate();
    worker = await startWorker();
  }
  shares.set(name, share + spent() - before);
}
const tried = [...shares.values()].filter(Boolean).length;
console.log(
  `${cases} cases for ${tried} of ${names.length} parsers in ${
    Math.round(spent())
  } s of CPU: ${findings.size} findings`,
);
Deno.exit(findings.size > 0 ? 1 : 0);
