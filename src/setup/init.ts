import template from "../../templates/config.toml" with { type: "text" };
import { BUILT_IN_ENGINES } from "../engines/engine.ts";
import { renderLedger } from "../gates/ledger.ts";
import { parseConfig } from "../platform/config.ts";
import { readText, writeText } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { CONFIG_FILE, STANDING_FILE } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { fill } from "../platform/text.ts";
import { IGNORE_FILE, withIgnoreEntries } from "../task/init_files.ts";
import { refuseWorker } from "../workflow/control.ts";
import { detectSetup, detectTestCommand } from "./detect.ts";

export interface InitPlan {
  /** `text` is null for a file that is kept as it is. */
  files: { path: string; text: string | null; about: string }[];
  remarks: string[];
}

/** The files that a fresh worktree would lack, ignored or not. */
async function untrackedFiles({ git }: Session): Promise<string[]> {
  const list = (...flags: string[]) =>
    git.run(["ls-files", "-z", "--others", "--exclude-standard", ...flags]).then(splitNul);
  return (await Promise.all([list(), list("--ignored", "--directory")])).flat().sort();
}

async function newConfig(session: Session, installed: string[]): Promise<{ text: string; about: string }> {
  const only = installed.length === 1 ? installed[0] : undefined;
  const [builder, reviewer] = [only ?? "claude", only ?? "codex"];
  const untracked = await untrackedFiles(session);
  const setup = detectSetup(session.root, untracked);
  const copy = untracked.filter((path) => /(^|\/)\.env(\.(?!example$)[^/]+)?$/.test(path));
  const list = (items: string[]) => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return {
    text: fill(template, { builder, reviewer, setup: list(setup), copy: list(copy) }),
    about: [
      `${builder} builds, ${reviewer} reviews`,
      ...(setup.length > 0 ? [`worktrees are set up with ${setup.join(" and ")}`] : []),
      ...(copy.length > 0 ? [`they get a copy of ${copy.join(", ")}`] : []),
    ].join("; "),
  };
}

/** What `init` would write. It fills gaps, and never replaces what is there. */
export async function planInit(session: Session): Promise<InitPlan> {
  refuseWorker(session);
  const read = (path: string) => readText(`${session.root}/${path}`);
  const [config, standing, ignore] = [read(CONFIG_FILE), read(STANDING_FILE), read(IGNORE_FILE)];
  parseConfig(config);
  const installed = BUILT_IN_ENGINES.filter((name) => findProgram(name, session));
  const tests = standing === null ? detectTestCommand(session.root, session.platform) : null;
  const ignoring = withIgnoreEntries(ignore ?? "");
  const kept = { text: null, about: "as it is" };
  const ledger = renderLedger("Standing gates", "S", [{
    title: "The project's tests pass",
    check: tests,
    expect: null,
    covers: [],
  }]);
  return {
    files: [
      { path: CONFIG_FILE, ...(config === null ? await newConfig(session, installed) : kept) },
      ...(standing !== null ? [{ path: STANDING_FILE, ...kept }] : []),
      ...(tests ? [{ path: STANDING_FILE, text: ledger, about: `every task must pass ${tests}` }] : []),
      {
        path: IGNORE_FILE,
        ...(ignoring === ignore
          ? kept
          : { text: ignoring, about: "keys and .env files stay out of commits" }),
      },
    ],
    remarks: [
      standing === null && !tests &&
      `No test command was found. To have every task pass one, write it as a gate in ${STANDING_FILE}.`,
      config === null && installed.length === 0 &&
      "Neither claude nor codex is on PATH. Install one before your first run.",
      config === null && installed.length === 1 &&
      `Only ${installed[0]} is installed, so it will review its own work, and receipts will say so.`,
    ].filter((remark) => remark !== false),
  };
}

export function applyInit({ root }: Session, plan: InitPlan): void {
  for (const { path, text } of plan.files) if (text !== null) writeText(`${root}/${path}`, text);
}
