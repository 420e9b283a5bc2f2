import english from "../../templates/agents/rules.en.md" with { type: "text" };
import korean from "../../templates/agents/rules.ko.md" with { type: "text" };
import { oah } from "../platform/advice.ts";
import { type Refusal, refuse } from "../platform/errors.ts";
import { readText, stat } from "../platform/files.ts";
import { isPrivateProject } from "../platform/git.ts";
import { withoutCodeOrComments } from "../platform/markdown.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { realPath } from "../platform/site.ts";
import { encode, linesOf } from "../platform/text.ts";
import { planChanges } from "./changes.ts";
import { proseLayoutOf } from "./layout.ts";
import { keptFromGit } from "./private.ts";
import { layOut } from "./prose.ts";
import type { Manner } from "./step.ts";

const RULES = { en: english, ko: korean };
export type RulesLanguage = keyof typeof RULES;

const LOCAL_RULES = ".oah/rules.local.md";
/** Claude Code reads each file in that folder, so a private project needs no line in a file of its own. */
const PRIVATE_RULES = ".claude/rules/oah.md";
const MARKERS = {
  kind: "block",
  begin: "<!-- OAH:RULES:BEGIN v1 -->",
  end: "<!-- OAH:RULES:END -->",
  isSpaced: true,
} as const;
/** Every request of every agent carries the block. oah's own text stays under 3 KB. */
const MAX_BLOCK_BYTES = 6 * 1024;
/** Codex reads no further. */
const CODEX_READS_BYTES = 32 * 1024;

/** The block names its own language, so that everyone who has the file syncs it to the same one. */
const heading = (language: RulesLanguage) =>
  `<!-- Written by: oah rules sync --lang ${language}.\nAdd your own rules in ${LOCAL_RULES}. -->`;

const languageIn = (agents: string): RulesLanguage =>
  /Written by: oah rules sync --lang ko\b/.test(agents) ? "ko" : "en";

const outsideBlock = (text: string): string[] =>
  text.split(new RegExp(`${MARKERS.begin}.*?${MARKERS.end}`, "s"));

/** markdownlint wants one top heading, first in the file, and one mark for all lists. */
function ownRules(root: string, path: string, language: RulesLanguage, present: string): string {
  const users = withoutCodeOrComments(outsideBlock(present).join("\n"));
  const layout = proseLayoutOf(root, path);
  const mark = /^([-*+]) /m.exec(users)?.[1] ?? "-";
  const text = layOut(RULES[language], { ...layout, bullet: `${mark} ` }).trimEnd();
  return users.trim() ? text : text.replace("## ", "# ");
}

function blockText(root: string, path: string, wanted?: RulesLanguage): string {
  const present = readText(`${root}/${path}`) ?? "";
  const language = wanted ?? languageIn(present);
  const local = linesOf(readText(`${root}/${LOCAL_RULES}`) ?? "");
  const marker = local.findIndex((line) => line.includes("<!-- OAH:RULES:"));
  if (marker >= 0) {
    refuse(
      "OAH_RULES_INVALID",
      `${LOCAL_RULES}:${marker + 1}: a marker of the rules block cannot stand inside it.`,
    );
  }
  const text = `${heading(language)}\n\n${ownRules(root, path, language, present)}\n\n${
    local.join("\n").trim()
  }`.trimEnd();
  const excess = encode(text).length - MAX_BLOCK_BYTES;
  if (excess > 0) {
    refuse(
      "OAH_RULES_INVALID",
      `${LOCAL_RULES} makes the rules block ${excess} bytes larger than its 6 KiB.`,
    );
  }
  return text;
}

/** Whether Claude Code gets AGENTS.md by the user's own doing: a link, or an import outside oah's block. */
function reachesClaude(root: string): boolean {
  if (realPath(`${root}/CLAUDE.md`) === realPath(`${root}/AGENTS.md`)) return true;
  const own = outsideBlock(readText(`${root}/CLAUDE.md`) ?? "").join("");
  // Claude Code imports nothing from code or comments.
  return /(^|\s)@(\.\/)?AGENTS\.md(\s|$)/.test(withoutCodeOrComments(own));
}

/** Without a `language`, the block keeps the one that it has. */
export function rulesChanges({ root }: Session, { language, isPrivate }: Manner = {}): SettingsChange[] {
  const path = isPrivate ? PRIVATE_RULES : "AGENTS.md";
  const rules: SettingsChange = {
    ...MARKERS,
    path,
    text: blockText(root, path, language),
    about: "how an AI leads oah",
  };
  if (isPrivate) return [rules];
  const isAlone = !outsideBlock(readText(`${root}/CLAUDE.md`) ?? "").join("").trim();
  const link: SettingsChange = {
    ...MARKERS,
    path: "CLAUDE.md",
    text: `${isAlone ? "<!-- markdownlint-disable-file MD041 -->\n\n" : ""}@AGENTS.md`,
    about: "imports AGENTS.md",
  };
  return reachesClaude(root) ? [rules] : [rules, link];
}

/** Why Codex would not see a block that is in place. */
export function rulesWarnings({ root }: Session, { isPrivate }: Manner = {}): string[] {
  if (isPrivate) return [];
  const agents = readText(`${root}/AGENTS.md`) ?? "";
  const reach = encode(agents.slice(0, agents.indexOf(MARKERS.end) + 1)).length;
  return [
    ...(reach > CODEX_READS_BYTES
      ? ["Codex reads only the first 32 KiB of AGENTS.md. Move oah's block up."]
      : []),
    ...(stat(`${root}/AGENTS.override.md`)?.size
      ? ["Codex reads AGENTS.override.md in place of AGENTS.md."]
      : []),
  ];
}

/** The rules' parts in the project as it is now. */
export async function presentRules(session: Session, language?: RulesLanguage): Promise<SettingsChange[]> {
  const isPrivate = await isPrivateProject(session.git);
  const changes = rulesChanges(session, { language, isPrivate });
  return isPrivate ? (await keptFromGit(session, changes)).changes : changes;
}

/** Null where the files hold what `oah rules sync` would write. */
export async function rulesDrift(session: Session, language?: RulesLanguage): Promise<Refusal | null> {
  const stale = (await planChanges(session, await presentRules(session, language))).filter(({ state }) =>
    state !== "current"
  );
  if (stale.length === 0) return null;
  const details = stale.map(({ change, state }) =>
    `${change.path}: oah's block ${state === "missing" ? "is missing" : "differs"}`
  );
  return stale.find(({ problem }) => problem)?.problem ?? {
    code: "OAH_RULES_DRIFT",
    message: "The rules are not as oah would write them.",
    details,
    next: oah`rules sync ${language && ["--lang", language]}`,
  };
}
