// Which of oah's own commands are the user's to give. `deno task docs` writes the table from their declarations.
import { asksForHelp } from "./programs.ts";
import type { Invocation } from "./shell.ts";
import table from "./users_only.json" with { type: "json" };

/** Each text says what the command would do. Flags are in lower case, without dashes. */
export interface UsersOnly {
  always?: string;
  /** The flag with which `always` does not hold. */
  unless?: string;
  flags?: Record<string, string>;
  /** For a command that is the user's once it has an argument. */
  args?: { what: string; flagsWithValue: string[] };
}

const RULES = new Map<string, UsersOnly>(Object.entries(table));

/** oah takes `--flag=value`, and each flag in camel case too. */
const flagName = (word: string): string => word.split("=")[0]!.replaceAll("-", "").toLowerCase();

function hasArgument(words: string[], flagsWithValue: string[]): boolean {
  const takesNext = (word = "") => /^--[^=]+$/.test(word) && flagsWithValue.includes(flagName(word));
  const plain = words.filter((word, index) =>
    word === "--" || !(word.startsWith("-") || takesNext(words[index - 1]))
  );
  return plain.length > 2;
}

/** For an oah command that is the user's to give: what it would do. Otherwise null. */
export function usersDecision({ program, args }: Invocation): string | null {
  const words = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  if (program !== "oah" || asksForHelp(words)) return null;
  const [verb = "", step] = words.filter((word) => !word.startsWith("-"));
  const rule = RULES.get(`${verb} ${step}`) ?? RULES.get(verb);
  if (!rule) return null;
  const given = words.filter((word) => word.startsWith("--") && !word.endsWith("=false")).map(flagName);
  const byFlag = Object.entries(rule.flags ?? {}).filter(([name]) => given.includes(name)).map(([, what]) =>
    what
  );
  const all = [
    ...rule.always && !given.includes(rule.unless!) ? [rule.always] : [],
    ...byFlag,
    ...rule.args && hasArgument(args, rule.args.flagsWithValue) ? [rule.args.what] : [],
  ];
  return [...new Set(all)].join(" and ") || null;
}
