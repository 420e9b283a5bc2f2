import template from "../../templates/config.toml" with { type: "text" };
import { standingLedger } from "../gates/ledger.ts";
import { BUILT_IN_ENGINES, parseConfig } from "../platform/config.ts";
import { exists, readText } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { CONFIG_FILE, IGNORE_FILE, STANDING_FILE, TASKS_FOLDER } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { editPart } from "../platform/settings_edit/edit.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { tomlLine } from "../platform/settings_edit/toml.ts";
import { fill, linesOf } from "../platform/text.ts";
import { wikiChanges } from "../wiki/first_files.ts";
import { MCP_FILE } from "./agents.ts";
import { CLAUDE_FILES, CODEX_FILE } from "./engine_hooks.ts";
import { isPrettierUnread, layoutOf } from "./layout.ts";
import { learnProject, type Learnt, type LearntGate } from "./learn/project.ts";
import { laidOut } from "./prose.ts";
import { setting } from "./step.ts";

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
  about: "keys, .env files and the plans of tasks stay out of commits",
} as const satisfies SettingsChange;

/** A project that is set up already has chosen whether it commits its packets. */
function ignoreChanges({ root }: Session, isNew: boolean): SettingsChange[] {
  const present = new Set(linesOf(readText(`${root}/${IGNORE_FILE}`) ?? "").map((line) => line.trim()));
  const missing = [...IGNORED, ...isNew ? [`${TASKS_FOLDER}/`] : []].filter((entry) => !present.has(entry));
  return missing.length === 0 || present.has(IGNORE_BLOCK.begin)
    ? []
    : [{ ...IGNORE_BLOCK, text: missing.join("\n") }];
}

/** JSON takes no comment that would keep Prettier away. A file that is indented already shows how it is laid out. */
function keptFromPrettier({ root }: Session): SettingsChange[] {
  const [path, textOf] = [".prettierignore", (name: string) => readText(`${root}/${name}`) ?? ""];
  if (!isPrettierUnread(root) || textOf(path).includes(IGNORE_BLOCK.begin)) return [];
  const text = [MCP_FILE, CLAUDE_FILES.local, CODEX_FILE].filter((name) => !/\n[ \t]+\S/.test(textOf(name)))
    .map((name) => `/${name}`).join("\n");
  const about = "Prettier passes over oah's JSON, since oah cannot read its settings";
  return text ? [{ ...IGNORE_BLOCK, path, text, about }] : [];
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

/** A linter that CI installs and this machine lacks would stop every task. A test suite stays, whatever it needs. */
export async function learnFrom(session: Session): Promise<Learnt> {
  const learnt = learnProject(session.root, await others(session, "--cached"), session.platform);
  const missingFor = ({ kind, needs }: LearntGate) =>
    kind === "test" ? undefined : needs.find((program) => !findProgram(program, session));
  return {
    ...learnt,
    gates: learnt.gates.filter((gate) => !missingFor(gate)),
    passedOver: [
      ...learnt.gates.filter(missingFor).map((gate) => (
        {
          command: gate.check,
          source: gate.source,
          why: `it needs ${missingFor(gate)}, which is not installed`,
        }
      )),
      ...learnt.passedOver,
    ],
  };
}

async function newConfig(
  session: Session,
  only: string | undefined,
  setup: string[],
): Promise<SettingsChange> {
  const [builder, reviewer] = [only ?? "claude", only ?? "codex"];
  const untracked = await untrackedFiles(session);
  const copy = untracked.filter((path) => /(^|\/)\.env(\.(?!example$)[^/]+)?$/.test(path));
  const layout = layoutOf(session.root, CONFIG_FILE);
  const lists = { setup: tomlLine("setup", setup, layout), copy: tomlLine("copy", copy, layout) };
  return {
    kind: "file",
    path: CONFIG_FILE,
    text: fill(template, { builder, reviewer, ...lists }),
    about: [
      `${builder} builds, ${reviewer} reviews`,
      ...(copy.length > 0 ? [`worktrees get a copy of ${copy.join(", ")}`] : []),
    ].join("; "),
  };
}

function standingGates(root: string, gates: LearntGate[]): SettingsChange {
  const checks = gates.length === 1 ? gates[0]!.check : `those ${gates.length} checks`;
  return {
    kind: "file",
    path: STANDING_FILE,
    text: standingLedger(gates).replace(/^ {2}/gm, layoutOf(root, STANDING_FILE).indent ?? "  "),
    about: `every task must pass ${checks}`,
  };
}

/** The ignore entries of a private project, in the list that is never committed itself. */
export const privateBlock = ({ commonDir }: Session): SettingsChange => ({
  ...IGNORE_BLOCK,
  path: `${commonDir}/info/exclude`,
  text: ["/.oah/", ...IGNORED.filter((entry) => !entry.startsWith(".oah/"))].join("\n"),
  about: "oah's files, keys and .env files stay out of commits",
});

const NO_WIKI = setting(["wiki", "enabled"], false, "no wiki is kept in the repository");

export interface Core {
  changes: SettingsChange[];
  remarks: string[];
  /** What of the project goes into the files that are written now. */
  learnt: Omit<Learnt, "formatter">;
}

/** What every project gets. Once written these are the user's to edit, so only `force` derives them again. */
export async function coreChanges(
  session: Session,
  { force = false, isPrivate = false } = {},
): Promise<Core> {
  const config = force ? null : readText(`${session.root}/${CONFIG_FILE}`);
  const { wiki } = parseConfig(config);
  const installed = BUILT_IN_ENGINES.filter((name) => findProgram(name, session));
  const only = installed.length === 1 ? installed[0] : undefined;
  const hasGates = exists(`${session.root}/${STANDING_FILE}`);
  const needsGates = !hasGates || force;
  const found = config === null || needsGates ? await learnFrom(session) : null;
  const learnt = {
    setup: config === null ? found!.setup : [],
    gates: needsGates ? found!.gates : [],
    passedOver: needsGates ? found!.passedOver : [],
  };
  const isWikiUnset = editPart(config, NO_WIKI, CONFIG_FILE).found === "missing";
  return {
    learnt,
    changes: [
      ...(config === null ? [await newConfig(session, only, learnt.setup)] : []),
      ...(learnt.gates.length > 0 ? [standingGates(session.root, learnt.gates)] : []),
      ...isPrivate ? [...isWikiUnset ? [NO_WIKI] : [], privateBlock(session)] : [
        ...ignoreChanges(session, !exists(`${session.root}/${CONFIG_FILE}`)),
        ...keptFromPrettier(session),
        ...laidOut(session.root, await wikiChanges(session, wiki)),
      ],
    ],
    remarks: [
      !hasGates && !learnt.gates.some(({ kind }) => kind === "test") &&
      `No test command was found. To have every task pass one, write it as a gate in ${STANDING_FILE}.`,
      config === null && only !== undefined &&
      `Only ${only} is installed, so it will review its own work, and receipts will say so.`,
    ].filter((remark) => remark !== false),
  };
}
