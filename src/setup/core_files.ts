import template from "../../templates/config.toml" with { type: "text" };
import { renderLedger } from "../gates/ledger.ts";
import { BUILT_IN_ENGINES, parseConfig } from "../platform/config.ts";
import { exists, readText } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { CONFIG_FILE, IGNORE_FILE, STANDING_FILE } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { fill, linesOf } from "../platform/text.ts";
import { wikiChanges } from "../wiki/first_files.ts";
import { learnProject, type LearntGate } from "./learn/project.ts";

const IGNORED = [
  ".env",
  ".env.*",
  "!.env.example",
  "*.pem",
  "*.key",
  ".oah/secrets*",
  ".claude/settings.local.json",
];

/** It goes first, where it cannot override an exception that the user wrote. */
export const IGNORE_BLOCK = {
  kind: "block",
  path: IGNORE_FILE,
  begin: "# OAH:IGNORE:BEGIN",
  end: "# OAH:IGNORE:END",
  first: true,
  text: IGNORED.join("\n"),
  about: "keys and .env files stay out of commits",
} as const satisfies SettingsChange;

function ignoreChanges({ root }: Session): SettingsChange[] {
  const present = new Set(linesOf(readText(`${root}/${IGNORE_FILE}`) ?? "").map((line) => line.trim()));
  const missing = IGNORED.filter((entry) => !present.has(entry));
  return missing.length === 0 || present.has(IGNORE_BLOCK.begin)
    ? []
    : [{ ...IGNORE_BLOCK, text: missing.join("\n") }];
}

const others = ({ git }: Session, ...flags: string[]) =>
  git.run(["ls-files", "-z", "--others", "--exclude-standard", ...flags]).then(splitNul);

/** The files that a fresh worktree would lack, ignored or not. */
async function untrackedFiles(session: Session): Promise<string[]> {
  return (await Promise.all([others(session), others(session, "--ignored", "--directory")])).flat().sort();
}

/** The files that oah's ignore entries are for, and that git would now add. */
export const unignoredSecrets = (session: Session): Promise<string[]> =>
  others(
    session,
    "--",
    ...IGNORED.map((entry) => entry.replace(/^!?/, (not) => `:(glob${not && ",exclude"})**/`)),
  );

async function newConfig(
  session: Session,
  only: string | undefined,
  setup: string[],
): Promise<SettingsChange> {
  const [builder, reviewer] = [only ?? "claude", only ?? "codex"];
  const untracked = await untrackedFiles(session);
  const copy = untracked.filter((path) => /(^|\/)\.env(\.(?!example$)[^/]+)?$/.test(path));
  const list = (items: string[]) => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return {
    kind: "file",
    path: CONFIG_FILE,
    text: fill(template, { builder, reviewer, setup: list(setup), copy: list(copy) }),
    about: [
      `${builder} builds, ${reviewer} reviews`,
      ...(setup.length > 0 ? [`worktrees are set up with ${setup.join(" and ")}`] : []),
      ...(copy.length > 0 ? [`they get a copy of ${copy.join(", ")}`] : []),
    ].join("; "),
  };
}

function standingGates(gates: LearntGate[]): SettingsChange {
  const outlines = gates.map(({ title, check }) => ({ title, check, expect: null, covers: [] }));
  const text = renderLedger("Standing gates", "S", outlines);
  const check = gates.map((gate) => gate.check).join(" and ");
  return { kind: "file", path: STANDING_FILE, text, about: `every task must pass ${check}` };
}

/** What every project gets. Once written these are the user's to edit, so only `force` derives them again. */
export async function coreChanges(
  session: Session,
  force = false,
): Promise<{ changes: SettingsChange[]; remarks: string[] }> {
  const config = force ? null : readText(`${session.root}/${CONFIG_FILE}`);
  const { wiki } = parseConfig(config);
  const installed = BUILT_IN_ENGINES.filter((name) => findProgram(name, session));
  const only = installed.length === 1 ? installed[0] : undefined;
  const hasGates = exists(`${session.root}/${STANDING_FILE}`);
  const files = splitNul(
    await session.git.run(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
  );
  const { setup, gates } = learnProject(session.root, files, session.platform);
  const tests = (!hasGates || force) && gates.length > 0;
  return {
    changes: [
      ...(config === null ? [await newConfig(session, only, setup)] : []),
      ...(tests ? [standingGates(gates)] : []),
      ...ignoreChanges(session),
      ...await wikiChanges(session, wiki),
    ],
    remarks: [
      !hasGates && !tests &&
      `No test command was found. To have every task pass one, write it as a gate in ${STANDING_FILE}.`,
      config === null && only !== undefined &&
      `Only ${only} is installed, so it will review its own work, and receipts will say so.`,
    ].filter((remark) => remark !== false),
  };
}
