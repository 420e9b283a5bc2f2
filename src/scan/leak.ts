import { shortSha } from "../platform/text.ts";

/** Where a secret is, never what it is. */
export interface Leak {
  commit: string;
  path: string;
  line: number;
  /** The scanner's rule, or the variable whose value it is. */
  rule: string;
  /** oah knows the value, so no scanner's exemption holds for it. */
  isKnown?: boolean;
}

export const placeOf = ({ commit, path, line }: Omit<Leak, "rule">): string => `${commit} ${line} ${path}`;

export const describeLeak = ({ commit, path, line, rule }: Leak): string =>
  `${shortSha(commit)} ${path}:${line} ${rule}`.trimStart();

export interface Range {
  /** Exemptions are read from here. */
  base: string;
  head: string;
  /** No commit is published yet, so `base` is one of those to be scanned. */
  isFirst?: boolean;
  /** The commits, as `git log` takes them, where they are not simply those from `base` to `head`. */
  revisions?: string[];
}

export const revisionsOf = ({ base, head, revisions }: Range): string[] => revisions ?? [`${base}..${head}`];

/** Attributes and the user's git settings could otherwise hide lines, which a scanner takes for a clean result. */
export const DIFF_OPTIONS = [
  ...["--text", "--no-textconv", "--no-ext-diff", "--no-color", "--no-relative"],
  ...["--src-prefix=a/", "--dst-prefix=b/", "--inter-hunk-context=0"],
];

export const LOG_OPTIONS = [
  ...DIFF_OPTIONS,
  ...["--diff-merges=first-parent", "--no-show-signature", "--no-decorate", "--no-abbrev-commit", "--root"],
  ...["--pretty=medium", "--date=default"],
];

/** A push sends the real commits, whatever `git replace` shows in their place. */
export const LOG_ENV = { GIT_NO_REPLACE_OBJECTS: "1" };
