import type { Refusal } from "../platform/errors.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { capped, count, shortSha } from "../platform/text.ts";
import { scanWithGitleaks } from "./gitleaks.ts";
import type { Leak, Range } from "./leak.ts";

export interface Scan {
  scanner: "gitleaks" | "secretlint";
  leaks: Leak[];
}

export const describeLeaks = ({ scanner, leaks }: Scan): Refusal => ({
  code: "OAH_LAND_SCAN_FAILED",
  message: `${scanner} found ${count(leaks.length, "possible secret")} in the commits.`,
  details: capped(leaks.map(({ commit, path, line, rule }) => `${shortSha(commit)} ${path}:${line} ${rule}`)),
});

export const exemptionFile = ({ scanner }: Scan): string =>
  scanner === "gitleaks" ? ".gitleaksignore" : "its path in .secretlintignore";

/** Scans every commit of the range. Exemptions are read from the base, so a branch cannot grant itself one. */
export async function scanForSecrets(session: Session, range: Range): Promise<Scan> {
  const gitleaks = findProgram("gitleaks", session);
  const builtIn = async (what: "everything" | "messages") =>
    (await import("./secretlint.ts")).scanWithSecretlint(session, range, what);
  if (!gitleaks) return { scanner: "secretlint", leaks: await builtIn("everything") };
  // gitleaks reads no commit messages.
  const inFiles = await scanWithGitleaks(session, range, gitleaks);
  return { scanner: "gitleaks", leaks: [...inFiles, ...await builtIn("messages")] };
}
