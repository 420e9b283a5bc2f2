// A stand-in for unlazy's `scripts/gate-check.mjs`, which no registry has. It covers only the running of named
// ledgers, and refuses whatever the real one is documented to refuse. Each call is logged in $WORLD.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

const MAX_OUTPUT = 1 << 20;
const SWITCHES = ["--approve", "--reverify"];
const VALUED = ["--timeout", "--jobs", "--shell", "--cwd", "--root"];

function refuse(why) {
  console.error(`gate-check: ${why}`);
  process.exit(2);
}

function readArguments(words) {
  const options = { "--timeout": "120", "--jobs": "1" };
  while (words[0]?.startsWith("-")) {
    const flag = words.shift();
    if (flag === "--") break;
    if (SWITCHES.includes(flag)) options[flag] = true;
    else if (VALUED.includes(flag) && words.length > 0) options[flag] = words.shift();
    else refuse(`bad option ${flag}`);
  }
  for (const [flag, most] of [["--timeout", 86_400], ["--jobs", 64]]) {
    if (!/^[1-9]\d*$/.test(options[flag]) || options[flag] > most) refuse(`${flag} is 1 to ${most}`);
  }
  if (words.length !== 1) refuse("this stand-in takes one ledger");
  return [options, path.resolve(words[0])];
}

function readGates(text) {
  const gates = [];
  for (const line of text.split(/\r?\n/)) {
    const [, id, title] = /^- \[[ xX]\] ([A-Za-z0-9][\w.-]*): (.+)$/.exec(line) ?? [];
    const [, name, value] = /^\s+(CHECK|EXPECT|CWD|EVIDENCE):\s*(.*)$/.exec(line) ?? [];
    if (id) gates.push({ id, title });
    else if (name && (gates.length === 0 || name in gates.at(-1))) refuse(`misplaced ${name}`);
    else if (name) gates.at(-1)[name] = value;
  }
  if (gates.length === 0) refuse("no gates");
  if (gates.some((gate) => !gate.CHECK || !gate.EXPECT)) refuse("CHECK and EXPECT come together");
  return gates;
}

function matcherFor(expect) {
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/.exec(expect) ?? [];
  if (!source) return (text) => text.includes(expect);
  try {
    if (source.length > 1000) throw new Error("too long");
    const pattern = new RegExp(source, flags);
    return (text) => pattern.test(text);
  } catch (error) {
    refuse(`bad EXPECT: ${error.message}`);
  }
}

function approvalFolder(root) {
  const folder = path.resolve(
    process.env.UNLAZY_APPROVAL_DIR || path.join(process.env.HOME, ".unlazy/approved"),
  );
  if (`${folder}/`.startsWith(`${root}/`)) refuse("the approval folder must be outside the root");
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (fs.statSync(folder).mode & 0o077) refuse("the approval folder must be its owner's alone");
  return folder;
}

/** In a process group of its own, as the real one does it, so that ending only unlazy's group is not enough. */
function run(shell, command, cwd, seconds) {
  const child = spawn(shell, ["-c", command], { cwd, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const streams = [child.stdout, child.stderr].map((stream) => {
    const chunks = [];
    stream.on("data", (chunk) => chunks.push(chunk));
    return chunks;
  });
  let error = null;
  const timer = setTimeout(() => {
    error = `timed out after ${seconds}s`;
    process.kill(-child.pid, "SIGKILL");
  }, seconds * 1000);
  return new Promise((resolve) =>
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      const output = streams.map((chunks) => chunks.join("")).filter(Boolean).join("\n");
      if (output.length > MAX_OUTPUT) error = `output exceeded ${MAX_OUTPUT} bytes`;
      resolve({ code, signal, output, error });
    })
  );
}

const [options, ledger] = readArguments(process.argv.slice(2));
const text = fs.readFileSync(ledger, "utf8");
const gates = readGates(text).map((gate) => ({ ...gate, matches: matcherFor(gate.EXPECT) }));
const approvals = approvalFolder(path.resolve(options["--root"] ?? "."));
fs.appendFileSync(
  path.join(process.env.WORLD, "unlazy-calls"),
  `${JSON.stringify({ options, ledger, text, approvals })}\n`,
);

let unmet = 0;
for (const gate of gates) {
  const name = `${path.basename(ledger, ".md")}:${gate.id}`;
  const cwd = path.resolve(options["--cwd"] ?? path.dirname(ledger), gate.CWD ?? "");
  if (!fs.existsSync(cwd)) refuse(`${cwd} does not exist`);
  const approval = path.join(approvals, `${gate.id}.json`);
  if (!fs.existsSync(approval)) {
    console.log(`APPROVAL REQUIRED ${name}\n    CHECK: ${gate.CHECK}`);
    if (!options["--approve"]) {
      console.log("    NOT RUN");
      unmet++;
      continue;
    }
    fs.writeFileSync(approval, JSON.stringify({ ledger, gate, cwd }), { mode: 0o600 });
  }
  const shell = options["--shell"] ?? process.env.UNLAZY_SHELL ?? "/bin/sh";
  const { code, signal, output, error } = await run(shell, gate.CHECK, cwd, Number(options["--timeout"]));
  const matched = !error && gate.matches(output);
  const passed = code === 0 && matched;
  if (!passed) unmet++;
  const facts = [
    error,
    `exit=${code ?? "none"}${signal ? ` signal=${signal}` : ""}`,
    `EXPECT=${matched ? "matched" : "not matched"}`,
    `output=${output.trim().split("\n").join(" | ").slice(0, 480) || "(no output)"}`,
  ];
  console.log(`  ${passed ? "PASS" : "FAIL"} ${name}: ${gate.title}`);
  console.log(`       ${facts.filter(Boolean).join("; ")}`);
}
console.log(unmet === 0 ? `ALL MET (${gates.length} met)` : `UNMET: ${unmet}`);
process.exitCode = unmet === 0 ? 0 : 1;
