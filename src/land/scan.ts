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
  if (gitleaks) return { scanner: "gitleaks", leaks: await scanWithGitleaks(session, range, gitleaks) };
  const { scanWithSecretlint } = await import("./secretlint.ts");
  return { scanner: "secretlint", leaks: await scanWithSecretlint(session, range) };
}
