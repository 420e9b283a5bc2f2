// Runs one check on unlazy's behalf and ends as it did. unlazy shows only a scrap of a check's output and fails one
// that prints much, so the end of each stream is kept in a file beside this script instead.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const { shell, command, keptBytes } = JSON.parse(readFileSync(beside("check.json"), "utf8"));
const child = spawn(shell, ["-c", command], { stdio: ["ignore", "pipe", "pipe"] });

for (const name of ["stdout", "stderr"]) {
  const file = beside(name);
  let size = 0;
  child[name].on("data", (chunk) => {
    appendFileSync(file, chunk);
    size += chunk.length;
    if (size < 2 * keptBytes) return;
    writeFileSync(`${file}.end`, readFileSync(file).subarray(-keptBytes));
    renameSync(`${file}.end`, file);
    size = keptBytes;
  });
}

child.on("exit", (code, signal) => {
  const end = () => {
    if (signal) process.kill(process.pid, signal);
    process.exit(code ?? 1);
  };
  child.on("close", end);
  // A server that the check left running holds the pipes open.
  setTimeout(end, 1000);
});
