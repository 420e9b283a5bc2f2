import type { Config, Stage } from "../platform/config.ts";
import type { Rule, Skill } from "./skill.ts";

/** What skills are picked by. */
interface Situation {
  stage: Stage;
  /** Such as `repair` or `fix`. */
  purpose: string;
  kind: string;
  risk: string;
  /** The request or the intent. */
  text: string;
  /** The first of the call's files that one of the globs matches. */
  fileMatching(globs: string[]): Promise<string | undefined>;
}

export interface SkillChoice {
  skill: Skill;
  reason: string;
}

type SkillRule = Rule & { skill: string };

const ALWAYS: Rule = { stages: [], kinds: [], risks: [], files: [] };
const rule = (skill: string, when: Partial<Rule>): SkillRule => ({ skill, ...ALWAYS, ...when });

/** They go by name, so they hold also for a project's or a user's skill that takes the place of oah's. */
const OWN_RULES = [
  rule("planning", { stages: ["plan"] }),
  rule("writing-gates", { stages: ["plan"] }),
  rule("planning", { stages: ["initial"], risks: ["high", "critical"] }),
  rule("test-first", { stages: ["initial"], kinds: ["implementation", "refactor", "migration", "security"] }),
  rule("debugging", { stages: ["repair", "third-way"] }),
  rule("taking-a-review", { stages: ["fix"] }),
  rule("verifying", { stages: ["initial", "correction"] }),
  rule("reviewing", { stages: ["review"] }),
];

/** A skill that says nothing of when it applies, but has one of these words in its name, is for these files. */
const FILES_OF_WORD = new Map(Object.entries({
  "react": "*.{jsx,tsx}",
  "vue": "*.vue",
  "svelte": "*.svelte",
  "typescript": "*.{ts,tsx,mts,cts}",
  "javascript": "*.{js,jsx,mjs,cjs}",
  "python": "*.py",
  "golang": "*.go",
  "rust": "*.rs",
  "java": "*.java",
  "kotlin": "*.{kt,kts}",
  "swift": "*.swift",
  "ruby": "*.rb",
  "php": "*.php",
  "sql": "*.sql",
  "css": "*.{css,scss}",
  "bash": "*.{sh,bash}",
  "docker": "{Dockerfile*,*compose*.{yml,yaml}}",
  "terraform": "*.tf",
}));

/** It teaches a lead agent to start runs, which is no business of an agent inside one. */
const FOR_THE_LEAD = "oah";

/** Why the rule holds, or null. */
async function whyItHolds({ stages, kinds, risks, files }: Rule, now: Situation): Promise<string | null> {
  const stage = [now.stage, now.purpose].find((each) => stages.includes(each));
  const facts = [
    stages.length > 0 && (stage ? `stage ${stage}` : null),
    kinds.length > 0 && (kinds.includes(now.kind) ? `kind ${now.kind}` : null),
    risks.length > 0 && (risks.includes(now.risk) ? `risk ${now.risk}` : null),
  ];
  if (facts.includes(null)) return null;
  const file = files.length > 0 && await now.fileMatching(files);
  return file === undefined
    ? null
    : [...facts, file && `file ${file}`].filter(Boolean).join(", ") || "always";
}

/** As `$name` or "the name skill". The bare word, or `/name`, may mean anything. */
function isAskedFor(name: string, text: string): boolean {
  const word = RegExp.escape(name);
  return new RegExp(`(?<!\\S)\\$${word}(?![\\w-])|(?<![\\w-])${word}[\`"']? (skill|스킬)`, "i").test(text);
}

const isNamed = (skill: Skill, name: string): boolean => skill.name.toLowerCase() === name.toLowerCase();
const isExcluded = (skill: Skill, { exclude }: Config["skills"]): boolean =>
  [FOR_THE_LEAD, ...exclude].some((name) => isNamed(skill, name));

/** What a skill says of itself, or else what its name suggests. */
function impliedRule({ name, rule: stated }: Skill): SkillRule[] {
  const files = name.toLowerCase().split(/[._-]/).flatMap((word) => FILES_OF_WORD.get(word) ?? []);
  return stated || files.length > 0 ? [rule(name, stated ?? { files })] : [];
}

/** Best first: the config's rules, oah's own, and then those that skills imply. */
function rulesFor(skills: Skill[], { extra_rules }: Config["skills"]): [Skill, Rule][] {
  const automatic = skills.filter(({ manual }) => !manual);
  const paired = (among: Skill[], rules: SkillRule[]) =>
    rules.flatMap((each) =>
      among.filter((skill) => isNamed(skill, each.skill)).map((skill): [Skill, Rule] => [skill, each])
    );
  return [
    ...paired(skills, extra_rules),
    ...paired(automatic.filter((skill) => !skill.rule), OWN_RULES),
    ...automatic.flatMap((skill) => paired([skill], impliedRule(skill))),
  ];
}

/** For a listing. */
export function describeRules(skill: Skill, settings: Config["skills"]): string {
  if (isExcluded(skill, settings)) return "never";
  const described = rulesFor([skill], settings).map(([, { stages, kinds, risks, files }]) =>
    Object.entries({ stage: stages, kind: kinds, risk: risks, files }).filter(([, any]) => any.length > 0)
      .map(([name, any]) => `${name} ${any.join("|")}`).join(", ") || "always"
  );
  return described.join("; or ") || `when a request says $${skill.name}`;
}

/** Best first. What the user named comes before all rules. */
export async function pickSkills(
  skills: Skill[],
  settings: Config["skills"],
  now: Situation,
): Promise<SkillChoice[]> {
  const usable = skills.filter((skill) => !isExcluded(skill, settings));
  const chosen = new Map(
    usable.filter(({ name }) => isAskedFor(name, now.text)).map((skill) => [skill, "the request names it"]),
  );
  for (const [skill, rule] of rulesFor(usable, settings)) {
    // oah's own advice is longer than a quick change.
    if (now.kind === "quick" && skill.origin === "oah" && OWN_RULES.some((own) => own === rule)) continue;
    const reason = !chosen.has(skill) && await whyItHolds(rule, now);
    if (reason) chosen.set(skill, reason);
  }
  return [...chosen].map(([skill, reason]) => ({ skill, reason }));
}
