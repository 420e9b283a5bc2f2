import { join } from "pathe";
import type { Context } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists, makeFolder, scratchFolder, writeText } from "../platform/files.ts";
import { Git } from "../platform/git.ts";
import { dataFolder, homeFolder } from "../platform/paths.ts";
import { captureProgram } from "../platform/process.ts";
import { findProgram, findShell } from "../platform/programs.ts";
import { shellWord } from "../platform/text.ts";
import { patternOf } from "./expectation.ts";
import { type Runner, unfinished, verdictOn } from "./runner.ts";

export const UNLAZY_PIN = "16671491f6679ad9378f52604d3bc2415b4120c7";
const UNLAZY_URL = "https://github.com/Leonxlnx/unlazy";
const MATCH_ALL = "/^/";
const MAX_TIMEOUT_SECONDS = 86_400;

/** Other versions pass a check that exits non-zero, so only the pinned commit will do. */
async function pinnedScript(context: Context): Promise<string> {
  const folder = context.env.OAH_UNLAZY_DIR || join(homeFolder(context.env), ".agents/skills/unlazy");
  const script = join(folder, "scripts/gate-check.mjs");
  const pin = `git -C ${shellWord(folder)} checkout --detach ${UNLAZY_PIN}`;
  if (!exists(script)) {
    refuse("OAH_UNLAZY_MISSING", `unlazy is not in ${folder}.`, {
      next: `git clone ${UNLAZY_URL} ${shellWord(folder)} && ${pin}`,
    });
  }
  if (await new Git(folder, context.env).ask(["rev-parse", "HEAD"]) !== UNLAZY_PIN) {
    refuse("OAH_UNLAZY_UNPINNED", `unlazy in ${folder} is not at the pinned commit.`, { next: pin });
  }
  return script;
}

/** Text that merely starts with a slash would be read by unlazy as a pattern. */
function unlazyExpect(expect: string | null): string {
  if (expect === null) return MATCH_ALL;
  return expect.startsWith("/") && !patternOf(expect) ? `/${RegExp.escape(expect)}/` : expect;
}

/** Gives unlazy one gate at a time, in a ledger outside the tree, with approvals that last for this run only. */
export const unlazyRunner: Runner = async (context, check, totalMs) => {
  const script = await pinnedScript(context);
  const node = findProgram("node", context) ??
    refuse("OAH_NODE_MISSING", "unlazy needs Node, which is not on PATH.");
  using scratch = scratchFolder(`${dataFolder(context)}/scratch`);
  const root = makeFolder(`${scratch.path}/ledger`);
  const ledger = `${root}/GATES.md`;
  writeText(
    ledger,
    `- [ ] G1: check\n  CHECK: ${check.command}\n  EXPECT: ${
      unlazyExpect(check.expect)
    }\n  EVIDENCE: pending\n`,
  );
  // oah's own deadline comes first, so that a timeout is never taken for a failure.
  const seconds = Math.min(Math.ceil(totalMs / 1000) + 10, MAX_TIMEOUT_SECONDS);
  const flags = {
    timeout: String(seconds),
    shell: findShell(context),
    cwd: join(context.cwd, check.cwd ?? ""),
    root,
  };
  const result = await captureProgram(context, {
    argv: [
      node,
      script,
      "--approve",
      ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]),
      "--",
      ledger,
    ],
    cwd: context.cwd,
    env: { ...context.env, UNLAZY_APPROVAL_DIR: `${scratch.path}/approved` },
    totalMs,
  });
  const cut = unfinished(result, totalMs);
  if (cut) return cut;
  if (result.ok && /^ALL MET \(/m.test(result.stdout)) return verdictOn(result, "passed");
  const failure = /^ {2}FAIL GATES:G1: .*\n?([^]*?)(?=^\S|(?![^]))/m.exec(result.stdout);
  if (result.code !== 1 || !failure) {
    return verdictOn(result, "unrunnable", `unlazy exited with ${result.code}`);
  }
  return { ...verdictOn(result, "failed", "unlazy reports a failure"), output: failure[1]! };
};
