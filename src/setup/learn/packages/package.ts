import type { Language } from "../base/step.ts";
import type { Reading } from "../base/reading.ts";

/** What the gates ask of a package. */
export interface Use {
  /** The programs that they run in it. */
  programs: Reading[];
  /** The installs that came before them where they were found. */
  installs: Reading[];
}

/** A folder with a manifest. All its lines run in that folder. */
export interface Package {
  language: Language;
  folder: string;
  manifest: string;
  /** The folder of the workspace whose set-up installs it. */
  workspace?: string;
  /** The checks that count before a Makefile's, and those that count after. */
  scripts: string[];
  checks: string[];
  setup(use: Use): string[];
  /** Where a command needs something before it to find the package's programs: that, for a command in `folder`. */
  entry?(use: Use, folder: string): string;
}

/** For each kind of check, the names that projects give its script or target, the likeliest first. */
const NAMES = [
  ["test", "tests", "test:unit", "test-unit", "unit", "test:ci", "test:run", "spec"],
  ["lint:check", "lint-check", "lint:ci", "lint"],
  [
    "format:check",
    "format-check",
    "fmt:check",
    "fmt-check",
    "check:format",
    "check-format",
    "check-fmt",
    "prettier:check",
  ],
  [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "test:types",
    "types",
    "typing",
    "mypy",
    "analyse",
    "phpstan",
  ],
  ["check", "style", "vet"],
];

export const checkNamesAmong = (names: string[]): string[] =>
  NAMES.flatMap((kind) => kind.filter((name) => names.includes(name)));
