// Which of a job's commands could be gates. A call that hides a fault is opened, and its sound parts are kept.
import { folderAt, SECRET } from "./base/shell.ts";
import { type Job, type Kind, type Step, WHY } from "./base/step.ts";
import { isAside, type Tree } from "./base/tree.ts";
import { holdsSecret } from "./ci/variables.ts";
import { mended } from "./mending.ts";
import { allIn, isCheck, programsIn, type Reading } from "./base/reading.ts";

export interface Candidate {
  reading: Reading;
  kind: Kind;
  /** The programs in it that do the checking. */
  programs: Reading[];
  /** The builds that it needs first. */
  builds: Reading[];
  /** What its job installs, and which example files it copies. */
  installs: Reading[];
  /** Why it cannot be a gate. */
  why?: string;
}

/** The one folder that a gate may have to make. */
export const BUILD_FOLDER = "build";
const MAX_BUILDS = 8;
const KINDS = ["test", "types", "lint", "format", "build"] as const;

function kindOf(reading: Reading): Kind | undefined {
  const roles = programsIn(reading).map(({ role }) => role);
  if (reading.role === "build" && !roles.includes("test")) return "build";
  if (
    reading.role !== "test" && isCheck(reading.role) && roles.includes(reading.role) &&
    !roles.includes("test")
  ) return reading.role;
  return KINDS.find((kind) => roles.includes(kind)) ?? (isCheck(reading.role) ? reading.role : undefined);
}

/** These install what a program needs each time that they start it. */
const fetchesTools = ({ command, at }: Reading) =>
  command.words.slice(0, at).some((word) => /^(uvx?|pipx)$/.test(word));

function faultIn(reading: Reading): string | undefined {
  // An empty script among others that check does no harm, unless it fails as npm's placeholder does.
  const inner = allIn(reading).slice(1).find(({ fault, parts }) =>
    fault && (fault !== WHY.nothing || parts.some(({ words }) => words.join(" ") === "exit 1"))
  );
  return reading.fault ?? inner?.fault;
}

function opened(reading: Reading, tree: Tree): Reading[] {
  if (!reading.takes) return [mended(reading, tree)];
  const inside = allIn(reading).slice(1);
  // Each Python package has an environment of its own.
  const pythons = new Set(
    inside.filter(({ language, role }) => language === "python" && isCheck(role)).map(({ command }) =>
      command.folder
    ),
  );
  const mustOpen = reading.takes === "parts" || pythons.size > 1 ||
    inside.some((part) =>
      part.takes === "parts" || part.words.some((word) => word.startsWith("--shard")) ||
      (part.language === "python" && (fetchesTools(part) || /venv\w*\/bin\//.test(part.command.words[0]!)))
    );
  if (reading.fault || (!mustOpen && !faultIn(reading))) return [reading];
  if (reading.takes === "whole") return [reading];
  const parts = reading.parts.flatMap((part) => opened(part, tree));
  // What a test script does before its tests, it does for them.
  const last = reading.role === "test" ? parts.findLastIndex((part) => kindOf(part) === "test") : -1;
  const all = parts.map((part, at): Reading =>
    at < last && part.role === "other" && !kindOf(part) ? { ...part, role: "build" } : part
  );
  return all.some((part) => isCheck(kindOf(part))) || !isCheck(reading.role)
    ? all
    : [{ ...reading, fault: faultIn(reading) ?? WHY.unread }];
}

/** These test commands build what they need. */
const buildsItself = (build: Reading, test: Reading[]) =>
  programsIn(build).filter(({ role }) => role === "build").every(({ language, isGuess }) =>
    !isGuess && (/^(go|rust|java)$/.test(language ?? "") ||
      (language === "dotnet" && !test.some(({ words }) => words.includes("--no-build"))))
  ) && programsIn(build).some(({ role }) => role === "build");

/** These prepare a build, and compile nothing. */
const onlyConfigures = ({ words }: Reading) =>
  /^(cmake|meson|configure|autoreconf|autogen\.sh)$/.test(words[0] ?? "") &&
  !words.some((word) => word === "--build" || word === "compile");

function whyNot(reading: Reading, kind: Kind, step: Step, tree: Tree): string | undefined {
  const { written, folder, env, isInner, isUnheeded } = reading.command;
  const line = written.join(" ").replace(/\$(PWD\b|\{(PWD|OAH_TOP)\})/g, "");
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !(name in step.env)));
  const checks = programsIn(reading).filter(({ role }) => isCheck(role));
  if (line.includes(SECRET) || holdsSecret(own)) return WHY.secret;
  return faultIn(reading) ?? (kind === "test" ? step.testsNeed : undefined) ?? step.barred ??
    (isUnheeded || (checks.length > 0 && checks.every(({ command }) => command.isUnheeded))
      ? WHY.unheeded
      : undefined) ??
    (isInner || /[\n\r]/.test(line) || (checks.length === 0 && kind !== "build") ? WHY.unread : undefined) ??
    (/\$[\w{@*]/.test(line) || !(tree.hasFolder(folder) || folder === BUILD_FOLDER)
      ? WHY.unknown
      : undefined);
}

/** A copy of a file that the project offers as an example, such as `.env.example`. */
function isExampleCopy({ words, command }: Reading, tree: Tree): boolean {
  const [from = "", to = ""] = words.slice(1).map((word) => folderAt(command.folder, word));
  return words[0] === "cp" && words.length === 3 && /\.(example|sample|dist|ci|test(ing)?)\b/.test(from) &&
    tree.has(from) && !/^\.\.|\$/.test(to) && !tree.has(to) && !tree.hasFolder(to);
}

export function candidatesIn(job: Job, read: (step: Step) => Reading[], tree: Tree): Candidate[] {
  const found: Candidate[] = [];
  const [builds, installs]: [Reading[], Reading[]] = [[], []];
  let testsNeed: string | undefined;
  for (const step of job.steps) {
    for (const reading of read(step).flatMap((each) => opened(each, tree))) {
      const programs = programsIn(reading);
      installs.push(...programs.filter((each) => each.role === "install" || isExampleCopy(each, tree)));
      const startsService = ({ words, command }: Reading) =>
        command.isBackground ||
        /^(docker|podman)\S* (\S+ )*?(up|run|start)\b|^(systemctl|service) /.test(
          words.slice(0, 8).join(" "),
        );
      if (programs.some(startsService)) testsNeed = WHY.services;
      const kind = kindOf(reading);
      // .NET's tests are projects of their own, in folders of tests.
      const isBeside = ({ command, language }: Reading) => isAside(command.folder, language === "dotnet");
      if (!kind || isBeside(reading)) continue;
      const checking = programs.filter(({ role }) => kind === "build" ? role === "build" : isCheck(role));
      if (checking.length > 0 && checking.every(isBeside)) continue;
      // Where the build's output is committed, building rewrites it.
      const rewrites = kind === "build" && tree.hasFolder(folderAt(reading.command.folder, "dist"));
      const why = rewrites
        ? WHY.rewrites
        : whyNot(reading, kind, { ...step, testsNeed: step.testsNeed ?? testsNeed }, tree);
      const needed = kind === "test" || kind === "types"
        ? builds.filter((build) => !buildsItself(build, checking))
        : builds.filter((build) => kind === "build" && onlyConfigures(build));
      if (kind === "build" && !why && builds.length < MAX_BUILDS) builds.push(reading);
      found.push({ reading, kind, programs: checking, builds: needed, installs: installs.slice(-50), why });
    }
  }
  return found;
}
