import type { Platform } from "../../platform/context.ts";
import { LOCK_FILES } from "../../task/lock_files.ts";
import { detectSetup, detectTestCommand } from "../detect.ts";

export interface LearntGate {
  kind: "test" | "lint" | "format" | "types" | "build";
  title: string;
  check: string;
  /** The file that names it, such as `.github/workflows/ci.yml` or `web/package.json`. */
  source: string;
}

export interface Learnt {
  setup: string[];
  gates: LearntGate[];
  /** Checks that were left out, and that a user might miss. */
  passedOver: { command: string; source: string; why: string }[];
  /** The shell line that rewrites just these files with the project's own formatter. */
  formatter: ((paths: string[]) => string) | null;
}

/** How a project is set up and checked. `files` are the paths that a fresh worktree would have. */
export function learnProject(root: string, files: readonly string[], platform: Platform): Learnt {
  const check = detectTestCommand(root, platform);
  return {
    setup: detectSetup(root, LOCK_FILES.map(({ name }) => name).filter((name) => !files.includes(name))),
    gates: check ? [{ kind: "test", title: "The project's tests pass", check, source: "its manifest" }] : [],
    passedOver: [],
    formatter: null,
  };
}

/** Whether a shell line runs a project's test runner. */
export function isTestCommand(command: string): boolean {
  return /\b((npm|pnpm|yarn|bun|deno|go|cargo|dotnet|make) (run |task )?test|pytest|unittest|jest|vitest|node --test)\b/
    .test(command);
}
