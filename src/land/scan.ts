import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { scanWithGitleaks } from "./gitleaks.ts";
import type { Leak, Range } from "./leak.ts";

export interface Scan {
  scanner: "gitleaks" | "secretlint";
  leaks: Leak[];
}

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
