/** Where a secret is, never what it is. */
export interface Leak {
  commit: string;
  path: string;
  line: number;
  rule: string;
}

export interface Range {
  base: string;
  head: string;
}

/** Without these, merges and files that a branch marks as binary show no lines. */
export const LOG_OPTIONS = ["--diff-merges=first-parent", "--text", "--no-textconv", "--no-ext-diff"];
