import { refuse } from "../platform/errors.ts";
import { checkText } from "../platform/files.ts";
import { linesOf, oneLine } from "../platform/text.ts";

export const SKILL_FILE = "SKILL.md";
export const MAX_SKILL_BYTES = 256 << 10;
/** A name becomes a folder, and a word in a brief. */
const isSkillName = (name: string): boolean =>
  /^[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_.-]{0,62}[\p{L}\p{N}\p{M}])?$/u.test(name);

/** When a skill is picked. Each list that is not empty must have a match. */
export interface Rule {
  /** Stages, or `repair` and `fix` for the two sorts of correction. */
  stages: string[];
  kinds: string[];
  risks: string[];
  /** Globs. */
  files: string[];
}

export interface Skill {
  name: string;
  origin: "project" | "user" | "oah";
  /** Where its other files are. Null for oah's own, and for one that was read from a commit. */
  folder: string | null;
  text: string;
  description: string;
  /** Its own word on when it applies. */
  rule: Rule | null;
  /** Its author wants it used only when a person asks for it. */
  manual: boolean;
}

type Fields = Record<string, unknown>;
const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;

/** Reads each line as `key: text`. */
function flatFields(head: string): Fields {
  return Object.fromEntries([...head.matchAll(/^([\w-]+):[ \t]*(.*)$/gm)].map((match) => match.slice(1)));
}

/** Many published skills have a colon in their description, which is not YAML. They are read line by line. */
export async function frontMatter(text: string): Promise<Fields> {
  const head = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(\n|$)/s.exec(linesOf(text).join("\n"))?.[1] ?? "";
  // Plain words need no parser, which is slow to load.
  if (/^(name|description): \p{L}[^#\n]*\n(name|description): \p{L}[^#\n]*$/u.test(head)) {
    return flatFields(head);
  }
  const fields = (await import("../platform/yaml.ts")).yamlValue(head, "failsafe");
  return isFields(fields) ? fields : flatFields(head);
}

/** A YAML list, or text with commas between the items. A comma inside a glob's braces parts nothing. */
function listIn(value: unknown): string[] {
  const items = typeof value === "string"
    ? value.slice(0, 4000).split(/,(?![^{}]*\})/)
    : Array.isArray(value)
    ? value
    : [];
  return items.flatMap((item) => (typeof item === "string" && item.trim().slice(0, 200)) || []);
}

function ruleIn({ paths, metadata }: Fields): Rule | null {
  const words = (key: string) =>
    listIn(isFields(metadata) && metadata[key]).map((word) => word.toLowerCase());
  const rule = {
    stages: words("oah-stages"),
    kinds: words("oah-kinds"),
    risks: words("oah-risks"),
    files: listIn(paths),
  };
  return Object.values(rule).some((list) => list.length > 0) ? rule : null;
}

export function checkSkillSize(bytes: number, file: string): void {
  if (bytes > MAX_SKILL_BYTES) refuse("OAH_SKILL_INVALID", `${file} is larger than 256 KiB.`);
}

/** `file` names the text in a refusal. */
export async function parseSkill(
  found: Pick<Skill, "name" | "origin" | "folder" | "text">,
  file: string,
): Promise<Skill> {
  if (!isSkillName(found.name)) {
    refuse(
      "OAH_SKILL_INVALID",
      `${file}: a skill's folder is named with up to 64 letters, digits and dashes.`,
    );
  }
  const fields = await frontMatter(checkText(found.text, file));
  const description = typeof fields.description === "string" ? oneLine(fields.description) : "";
  if (!description) refuse("OAH_SKILL_INVALID", `${file}:1: its front matter has no description.`);
  const manual = /^true\b/i.test(String(fields["disable-model-invocation"]));
  return { ...found, description, rule: ruleIn(fields), manual };
}
