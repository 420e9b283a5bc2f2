import english from "../../templates/agents/rules.en.md" with { type: "text" };
import korean from "../../templates/agents/rules.ko.md" with { type: "text" };
import { oah } from "../platform/advice.ts";
import { type Refusal, refuse } from "../platform/errors.ts";
import { readText, stat } from "../platform/files.ts";
import { withoutCodeOrComments } from "../platform/markdown.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { realPath } from "../platform/site.ts";
import { encode, linesOf } from "../platform/text.ts";
import { planChanges } from "./changes.ts";

const RULES = { en: english, ko: korean };
export type RulesLanguage = keyof typeof RULES;

const LOCAL_RULES = ".oah/rules.local.md";
const MARKERS = {
  kind: "block",
  begin: "<!-- OAH:RULES:BEGIN v1 -->",
  end: "<!-- OAH:RULES:END -->",
} as const;
/** Every request of every agent carries the block. oah's own text stays under 3 KB. */
const MAX_BLOCK_BYTES = 6 * 1024;
/** Codex reads no further. */
const CODEX_READS_BYTES = 32 * 1024;

/** The block names its own language, so that everyone who has the file syncs it to the same one. */
const heading = (language: RulesLanguage) =>
  `<!-- Written by: oah rules sync --lang ${language}. Add your own rules in ${LOCAL_RULES}. -->`;

const languageIn = (agents: string): RulesLanguage => agents.includes(heading("ko")) ? "ko" : "en";

function blockText(root: string, language: RulesLanguage): string {
  const local = linesOf(readText(`${root}/${LOCAL_RULES}`) ?? "");
  const marker = local.findIndex((line) => line.includes("<!-- OAH:RULES:"));
  if (marker >= 0) {
    refuse(
      "OAH_RULES_INVALID",
      `${LOCAL_RULES}:${marker + 1}: a marker of the rules block cannot stand inside it.`,
    );
  }
  const text = `${heading(language)}\n${RULES[language].trimEnd()}\n\n${local.join("\n").trim()}`.trimEnd();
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
  const own = (readText(`${root}/CLAUDE.md`) ?? "")
    .replace(new RegExp(`${MARKERS.begin}.*?${MARKERS.end}`, "s"), "");
  // Claude Code imports nothing from code or comments.
  return /(^|\s)@(\.\/)?AGENTS\.md(\s|$)/.test(withoutCodeOrComments(own));
}

/** Without a `language`, the block keeps the one that it has. */
export function rulesChanges({ root }: Session, language?: RulesLanguage): SettingsChange[] {
  const text = blockText(root, language ?? languageIn(readText(`${root}/AGENTS.md`) ?? ""));
  const rules: SettingsChange = { ...MARKERS, path: "AGENTS.md", text, about: "how an AI leads oah" };
  const link: SettingsChange = {
    ...MARKERS,
    path: "CLAUDE.md",
    text: "@AGENTS.md",
    about: "imports AGENTS.md",
  };
  return reachesClaude(root) ? [rules] : [rules, link];
}

/** Why Codex would not see a block that is in place. */
export function rulesWarnings({ root }: Session): string[] {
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

/** Null where the files hold what `oah rules sync` would write. */
export async function rulesDrift(session: Session, language?: RulesLanguage): Promise<Refusal | null> {
  const stale = (await planChanges(session, rulesChanges(session, language))).filter(({ state }) =>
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
