// Makes a `BrowserRun`: by running the tests, or from a report that was made earlier.
import { dirname } from "pathe";
import { builtinRunner } from "../../gates/runner.ts";
import { oah } from "../../platform/advice.ts";
import type { Env } from "../../platform/context.ts";
import { checked, refuse } from "../../platform/errors.ts";
import { exists, scratchFolder, stat } from "../../platform/files.ts";
import type { Git } from "../../platform/git.ts";
import { evidenceFolder, isWithin, recordsFolder, TASKS_FOLDER } from "../../platform/paths.ts";
import type { Session } from "../../platform/repository.ts";
import { maskedEnd, masker } from "../../platform/secrets.ts";
import { realPath } from "../../platform/site.ts";
import type { Snapshot } from "../../platform/snapshot.ts";
import { among, capped, sha256 } from "../../platform/text.ts";
import { wikiFolderIn } from "../../task/content.ts";
import { keepArtifacts } from "./artifacts.ts";
import { changedSince } from "./freshness.ts";
import { faultsOf, flowsOf, parseReport } from "./test_report.ts";
import type { TestReport } from "./test_run.ts";
import type { BrowserRun } from "./verify.ts";

const MAX_REPORT_BYTES = 32 << 20;
/** A manifest may give its time in whole seconds. */
const CLOCK_SLACK_MS = 1000;

/** The files that are tested. */
export interface TestedFiles {
  session: Session;
  git: Git;
  snapshot: Snapshot;
  content: string;
}

type Result = Pick<BrowserRun, "outcome" | "details" | "flows">;

const unpassed = (outcome: Result["outcome"], ...details: string[]): Result => ({
  outcome,
  details,
  flows: [],
});

function readReport(path: string, name: string, env: Env): TestReport {
  const info = stat(path);
  if (!info?.isFile) refuse("OAH_EVIDENCE_INVALID", `${name} is not a file.`);
  if (info.size > MAX_REPORT_BYTES) refuse("OAH_EVIDENCE_INVALID", `${name} is larger than 32 MiB.`);
  const bytes = Deno.readFileSync(path);
  // PowerShell's `>` writes UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
  return parseReport(name, text, masker(env));
}

async function resultOf(
  { session, git, content }: TestedFiles,
  report: TestReport,
  folder: string,
): Promise<Result> {
  const faults = capped(faultsOf(report));
  if (faults.length > 0) {
    return unpassed(report.tests.some(({ couldNotRun }) => couldNotRun) ? "unrunnable" : "failed", ...faults);
  }
  const keeping = {
    stateDir: session.stateDir,
    content,
    folders: [git.cwd, folder] as [string, string],
    mask: masker(session.env),
  };
  return { outcome: "passed", details: [], flows: await keepArtifacts(flowsOf(report), keeping) };
}

/** The command is told of a new file for its report, so that no earlier one can be taken for it. */
export async function runCommand(
  subject: TestedFiles,
  command: string,
  env: Env,
  seconds: number,
): Promise<BrowserRun> {
  const { session, git, snapshot } = subject;
  using scratch = scratchFolder(evidenceFolder(session.stateDir));
  const file = `${scratch.path}/report.json`;
  const startedAt = Date.now();
  const ran = await builtinRunner(
    {
      ...session,
      cwd: git.cwd,
      env: { ...env, OAH_EVIDENCE_REPORT: file, PLAYWRIGHT_JSON_OUTPUT_FILE: file },
    },
    { command, expect: null, cwd: null, inputs: [], timeoutSeconds: null },
    seconds * 1000,
  );

  async function result(): Promise<Result> {
    if (ran.outcome === "timeout" || ran.outcome === "unrunnable") return unpassed(ran.outcome, ran.why);
    if (!exists(file)) {
      const how = "Playwright needs --reporter=json; any other command writes to $OAH_EVIDENCE_REPORT";
      return unpassed("unrunnable", `the command wrote no report (${ran.why || "exit 0"}). ${how}`);
    }
    const report = readReport(file, "the report", session.env);
    if (report.startedAt < startedAt - CLOCK_SLACK_MS) {
      return unpassed("failed", "the report is of a run that began before the command did");
    }
    const read = await resultOf(subject, report, scratch.path);
    return read.outcome === "passed" && ran.outcome === "failed"
      ? unpassed("failed", `the command ended with ${ran.why}`)
      : read;
  }

  const { value, problem } = await checked(result);
  return {
    type: "browser-run",
    command: await sha256(command),
    tree: snapshot.tree,
    ms: ran.ms,
    ...value ?? unpassed("failed", problem!.message.replace(/\.$/, "")),
    output: maskedEnd(ran.output, session.env),
  };
}

/** Refuses a report that may be of other files than those that are there now. */
export async function readEarlierRun(subject: TestedFiles, file: string): Promise<BrowserRun> {
  const { session, git, snapshot } = subject;
  const report = readReport(file, file, session.env);
  if (report.folder !== null && !isWithin(realPath(git.cwd), realPath(report.folder))) {
    refuse("OAH_EVIDENCE_STALE", `${file} is of tests in another folder than ${git.cwd}.`);
  }
  if (report.startedAt > (stat(file)?.mtime?.getTime() ?? Date.now()) + CLOCK_SLACK_MS) {
    refuse("OAH_EVIDENCE_INVALID", `${file} says that its run began after the report was written.`);
  }
  const paperwork = [TASKS_FOLDER, recordsFolder(await wikiFolderIn(git, snapshot.tree))];
  const newer = await changedSince(git, snapshot, report.startedAt, paperwork);
  if (newer.length > 0) {
    const hint = newer.some(among(snapshot.untracked))
      ? "If the tests write any of these, add them to .gitignore.\n"
      : "";
    refuse("OAH_EVIDENCE_STALE", `${file} is of a run that began before these files changed:`, {
      details: capped(newer),
      next: oah`evidence record -- COMMAND`.after(`${hint}Have oah run the tests:`),
    });
  }
  const result = await resultOf(subject, report, dirname(file));
  return { type: "browser-run", command: null, tree: snapshot.tree, ms: 0, output: "", ...result };
}
