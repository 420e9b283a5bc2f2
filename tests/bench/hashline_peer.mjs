// Runs on Bun, beside oh-my-pi's package. Prints the medians of its read and its edit of the file in argv.
import { rmSync } from "node:fs";
import * as hashline from "@oh-my-pi/hashline";

const [path, rounds] = process.argv.slice(2);
const fs = new hashline.NodeFilesystem();
const snapshots = new hashline.InMemorySnapshotStore();
const patcher = new hashline.Patcher({ fs, snapshots });
const text = await fs.readText(path);
const times = { read: [], edit: [] };
for (let round = 0; round < Number(rounds); round++) {
  rmSync(path);
  await fs.writeText(path, `peer ${round} ${text}`);
  const start = performance.now();
  const content = await fs.readText(path);
  const tag = snapshots.record(path, content);
  const shown = `${hashline.formatHashlineHeader(path, tag)}\n${hashline.formatNumberedLines(content)}`;
  const read = performance.now();
  await patcher.apply(hashline.Patch.parse(`[${path}#${tag}]\nPUT 5000.=5000:\n+  changed();`));
  times.edit.push(performance.now() - read);
  times.read.push(read - start);
  if (!shown.includes("\n10000:") || !(await fs.readText(path)).includes("changed();")) {
    throw new Error("no result");
  }
}
await fs.writeText(path, text);
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
console.log(JSON.stringify({ read: median(times.read), edit: median(times.edit) }));
