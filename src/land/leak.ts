/** Where a secret is, never what it is. */
export interface Leak {
  commit: string;
  path: string;
  line: number;
  rule: string;
}

export interface Range {
  /** Exemptions are read from here. */
  base: string;
  head: string;
  /** The commits, as `git log` takes them, where they are not simply those from `base` to `head`. */
  revisions?: string[];
}

export const revisionsOf = ({ base, head, revisions }: Range): string[] => revisions ?? [`${base}..${head}`];

export const LOG_OPTIONS = [
  // Without these, merges and files that a branch marks as binary show no lines.
  ...["--diff-merges=first-parent", "--text", "--no-textconv", "--no-ext-diff"],
  // The user's git settings could otherwise make the log unreadable, which a scanner takes for a clean one.
  ...["--no-color", "--no-show-signature", "--no-decorate", "--no-abbrev-commit", "--no-relative", "--root"],
  ...["--pretty=medium", "--date=default", "--src-prefix=a/", "--dst-prefix=b/", "--inter-hunk-context=0"],
];

/** A push sends the real commits, whatever `git replace` shows in their place. */
export const LOG_ENV = { GIT_NO_REPLACE_OBJECTS: "1" };
