// A stand-in for `gitleaks git` with one rule. It was written from the documented behaviour of 8.30.1, and
// keeps the ways in which a careless caller gets a clean report for commits that are not clean.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { parseArgs } from "node:util";

const RULE = { id: "shopify-access-token", pattern: /shpat_[a-f0-9]{32}/ };
const VALUES = ["log-opts", "config", "gitleaks-ignore-path", "exit-code", "report-format", "report-path"];
const SWITCHES = ["redact", "no-banner", "no-color", "ignore-gitleaks-allow"];

function die(code, why) {
  console.error(`9:00AM FTL ${why}`);
  process.exit(code);
}

function readArguments() {
  const options = Object.fromEntries([
    ...VALUES.map((name) => [name, { type: "string" }]),
    ...SWITCHES.map((name) => [name, { type: "boolean" }]),
  ]);
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    die(126, error.message);
  }
}

const { values: flags, positionals: [command, repo = "."] } = readArguments();
if (command !== "git") die(1, `the stand-in has no command ${command}`);
const read = (path) => existsSync(path) ? readFileSync(path, "utf8") : null;
const mustRead = (path) => read(path) ?? die(1, `unable to load gitleaks config ${path}`);

/** The text of the config and of what it extends, which is found from the current folder. */
function withExtended(text) {
  const path = /^path\s*=\s*"(.+)"/m.exec(text)?.[1];
  return path ? `${text}\n${withExtended(mustRead(path))}` : text;
}

const configFile = flags.config ?? process.env.GITLEAKS_CONFIG;
const config = withExtended(
  configFile
    ? mustRead(configFile)
    : process.env.GITLEAKS_CONFIG_TOML ?? read(`${repo}/.gitleaks.toml`) ?? "useDefault = true",
);
const allowedPaths = [...config.matchAll(/'''(.+?)'''/g)].map(([, source]) => new RegExp(source));
// The scanned folder's ignore file counts whatever the flag says.
const ignoreFlag = flags["gitleaks-ignore-path"] ?? ".";
const ignored = [ignoreFlag === "." ? ".gitleaksignore" : ignoreFlag, `${repo}/.gitleaksignore`]
  .flatMap((path) => (read(path) ?? "").split("\n"));

// A test sets STAND_IN_FAULT to have git, or the scanner itself, go wrong.
const fault = process.env.STAND_IN_FAULT;
if (fault === "crash") die(1, "out of memory");
const logOptions = [...flags["log-opts"]?.split(" ") ?? ["--all"], ...fault === "git" ? ["no..range"] : []];
const log = spawnSync("git", ["-C", repo, "-c", "core.quotePath=false", "log", "-p", "-U0", ...logOptions], {
  encoding: "utf8",
  maxBuffer: 1 << 28,
});
if (log.stderr) console.error(`9:00AM ERR [git] ${log.stderr.split("\n")[0]}`);

const findings = [];
let [commit, message, file, number] = ["", "", "", 0];
for (const line of log.stderr || !/useDefault\s*=\s*true/.test(config) ? [] : log.stdout.split("\n")) {
  if (line.startsWith("commit ")) [commit, message] = [line.split(" ")[1], ""];
  else if (line.startsWith("    ")) message += `${line.slice(4)}\n`;
  else if (line.startsWith("diff ")) file = "";
  else if (!file && line.startsWith("+++ ")) file = line.slice("+++ b/".length).trimEnd();
  else if (line.startsWith("@@")) number = Number(/\+(\d+)/.exec(line)[1]);
  else if (line.startsWith("+")) {
    const place = `${file}:${RULE.id}:${number++}`;
    const [secret] = RULE.pattern.exec(line) ?? [];
    const isAllowed = (line.includes("gitleaks:allow") && !flags["ignore-gitleaks-allow"]) ||
      allowedPaths.some((path) => path.test(file)) ||
      ignored.includes(place) || ignored.includes(`${commit}:${place}`);
    if (!secret || isAllowed) continue;
    const shown = flags.redact ? "REDACTED" : secret;
    findings.push({
      ...{ RuleID: RULE.id, File: file, StartLine: number - 1, Commit: commit },
      // --redact leaves the commit's message as it is.
      ...{ Fingerprint: `${commit}:${place}`, Match: shown, Secret: shown, Message: message },
    });
  }
}

if (flags["report-path"] && fault !== "no-report") {
  writeFileSync(flags["report-path"], JSON.stringify(findings));
}
console.error(
  findings.length > 0 ? `9:00AM WRN leaks found: ${findings.length}` : "9:00AM INF no leaks found",
);
process.exit(findings.length > 0 ? Number(flags["exit-code"] ?? 1) : 0);
