import { oah } from "../../platform/advice.ts";
import { readConfig } from "../../platform/config.ts";
import { refuse } from "../../platform/errors.ts";
import { exists, readText } from "../../platform/files.ts";
import { splitNul } from "../../platform/git.ts";
import { memo } from "../../platform/memo.ts";
import { POLICY_FILE } from "../../platform/paths.ts";
import { findTarget } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import type { SettingsChange } from "../../platform/settings_edit/journal.ts";
import { readRuleFile } from "../../platform/site.ts";

import { unique } from "../../platform/text.ts";
import { REPOSITORY_URL, VERSION } from "../../platform/version.ts";
import { parsePolicy } from "../../policy/policy.ts";
import { treeOf } from "../learn/base/tree.ts";
import { learnProject } from "../learn/project.ts";
import { planFactory } from "./factory.ts";
import { RUNNERS, type System } from "./steps.ts";
import { detectToolchains } from "./toolchains.ts";
import { checkNames, type CiProject, ciWorkflow, earlierChoices, WORKFLOW_FILE } from "./workflow.ts";

const MAX_URL = 1000;
const NEXT = {
  next: oah`ci init --release-url URL`.noting("the folder that holds the release's SHA256SUMS"),
};

const folderIn = (repository: string) => `${repository}/releases/download/v${VERSION}`;

/** The folder that holds this version's files. `given` is that folder, or a repository on GitHub. */
export function releaseFolder(given: string | undefined): string {
  if (given === undefined) {
    return REPOSITORY_URL
      ? folderIn(REPOSITORY_URL)
      : refuse("OAH_CI_RELEASE_UNKNOWN", "This build does not know where oah is released.", NEXT);
  }
  const invalid = (why: string) => refuse("OAH_USAGE", `--release-url ${why}.`, NEXT);
  if (given.length > MAX_URL) invalid(`is longer than ${MAX_URL} characters`);
  const url = URL.parse(given.trim()) ?? invalid("is no address");
  // The checksums come the same way as the archive.
  const isLoopback = url.protocol === "http:" && ["127.0.0.1", "localhost"].includes(url.hostname);
  if (url.protocol !== "https:" && !isLoopback) invalid("must start with https://");
  if (url.username || url.password || url.search || url.hash) {
    invalid("must hold no login, query or fragment, since it is committed");
  }
  const path = url.pathname.replace(/\/(SHA256SUMS)?$/, "");
  const [, repository] = /^(\/[^/]+\/[^/]+?)(\.git|\/releases(\/(latest.*|tag\/.*))?)?$/.exec(path) ?? [];
  return url.host === "github.com" && repository ? folderIn(url.origin + repository) : url.origin + path;
}

const MAX_COMMAND = 2000;

export interface CiWish {
  releaseUrl?: string;
  os?: string[];
  test?: string;
  factory?: boolean;
}

interface CiPlan {
  project: CiProject;
  changes: (SettingsChange & { kind: "file" })[];
  remarks: string[];
}

function systemsIn(words: string[]): System[] {
  const named = words.flatMap((word) => word.toLowerCase().split(/[\s,]+/)).filter(Boolean);
  const systems = Object.keys(RUNNERS) as System[];
  if (named.length === 0 || named.some((name) => !Object.hasOwn(RUNNERS, name))) {
    refuse("OAH_USAGE", `--os takes ${systems.join(", ")}.`, { next: oah`ci init --os linux,windows` });
  }
  return systems.filter((system) => named.includes(system));
}

/** One script of lines that each start at the top. */
const script = (lines: string[]): string =>
  lines.map((line) => lines.length > 1 && / && /.test(line) ? `(${line})` : line).join("\n");

/** Each choice comes from a flag, else from the workflow that is there, else from the project's files. */
async function readProject({ root, git }: Session, wish: CiWish): Promise<CiProject> {
  if (wish.test !== undefined && (!wish.test.trim() || wish.test.length > MAX_COMMAND)) {
    refuse("OAH_USAGE", `--test takes a command of up to ${MAX_COMMAND} characters.`);
  }
  const earlier = earlierChoices(readText(`${root}/${WORKFLOW_FILE}`));
  const had = Object.keys(earlier.tests);
  const systems = systemsIn(wish.os ?? (had.length > 0 ? had : ["linux"]));
  const release = releaseFolder(wish.releaseUrl ?? earlier.release);
  const config = readConfig(git);
  const [{ branch }, files, lfs] = await Promise.all([
    findTarget(git, config.preflight, true),
    git.run(["ls-files", "-z"]).then(splitNul),
    git.attempt(["grep", "--quiet", "--fixed-strings", "filter=lfs", "--", ":(glob)**/.gitattributes"]),
  ]);
  const learnt = memo((system) => learnProject(root, files, system === "windows" ? "windows" : "linux"));
  const testsOn = (system: string) =>
    script(learnt(system).gates.filter(({ kind }) => kind === "test").map(({ check }) => check));
  const chosen = Object.values(earlier.tests).find((command) => command !== testsOn("linux"));
  const tests = Object.fromEntries(systems.flatMap((system) => {
    const command = wish.test?.trim() ?? earlier.tests[system] ?? chosen ?? testsOn(system);
    return command ? [[system, command]] : [];
  }));
  const own = config.worktree.setup;
  const setupOn = (system: string): string[] => {
    const lines = learnt(system).setup;
    if (own.length === 0 || `${own}` === `${learnt("linux").setup}`) return lines;
    const lacksEnvironment = tests[system]?.includes(".venv/") && !/venv|uv sync/.test(`${own}`);
    return [...own, ...lacksEnvironment ? lines.filter((line) => line.includes(".venv")) : []];
  };
  const setup = Object.fromEntries(systems.map((system) => [system, script(setupOn(system))]));
  // The gates' job has the project's own set-up alone.
  const commands = [
    ...own,
    ...Object.values<string>(tests),
    ...own.length === 0 ? setupOn("linux").filter((line) => !line.includes(".venv")) : [],
  ];
  const toolchains = detectToolchains(treeOf(root, files), commands);
  const hasSubmodules = exists(`${root}/.gitmodules`);
  return { release, branch, toolchains, hasSubmodules, hasLfs: lfs.ok, setup, tests };
}

function remarksOn({ git }: Session, project: CiProject): string[] {
  const tests = unique(Object.values(project.tests)).map((lines) => lines.replaceAll("\n", " and "));
  const { mergePolicy } = parsePolicy(readRuleFile(git, POLICY_FILE));
  const elsewhere = unique(Object.values(mergePolicy).flatMap(({ requiredChecks }) => requiredChecks))
    .filter((name) => !checkNames(project).includes(name));
  const kinds = project.toolchains.map(({ name }) => name).join(", ");
  return [
    tests.length === 0
      ? "No test command was found, so there is no test job. Name one with --test."
      : `Tests: ${tests.join(", or ")} on ${Object.keys(project.tests).join(", ")}, with ${
        kinds || "the runner's own tools"
      }`,
    ...project.hasSubmodules
      ? ["The workflow fetches submodules without a token. For a private one, add a step that signs git in."]
      : [],
    ...elsewhere.length > 0
      ? [`${POLICY_FILE} requires ${elsewhere.join(", ")}, which another workflow must report.`]
      : [],
  ];
}

export async function planCi(session: Session, wish: CiWish): Promise<CiPlan> {
  const project = await readProject(session, wish);
  const about = "the policy, gitleaks, the gates and the tests, on every pull request";
  const plan: CiPlan = {
    project,
    changes: [{ kind: "file", path: WORKFLOW_FILE, text: ciWorkflow(project), about }],
    remarks: remarksOn(session, project),
  };
  if (!wish.factory) return plan;
  const { changes, remarks } = planFactory(session.root, project, readConfig(session.git));
  return { project, changes: [...plan.changes, ...changes], remarks: [...plan.remarks, ...remarks] };
}
