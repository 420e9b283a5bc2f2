import type { Refusal } from "../platform/errors.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { shapesIn } from "../platform/secret_shapes.ts";
import { looksRandom } from "../platform/secret_values.ts";
import { knownSecrets } from "../platform/secrets.ts";
import { capped, count } from "../platform/text.ts";
import { addedByCommits, type Hit, MESSAGE } from "./added_lines.ts";
import { scanWithGitleaks } from "./gitleaks.ts";
import { knownIn, newLeaks } from "./known_values.ts";
import { describeLeak, type Leak, placeOf, type Range } from "./leak.ts";

interface Scan {
  scanner: "gitleaks" | "secretlint";
  leaks: Leak[];
}

const hasKnown = (leaks: Leak[]): boolean => leaks.some(({ isKnown }) => isKnown);

export const describeLeaks = ({ scanner, leaks }: Scan): Refusal => ({
  code: "OAH_LAND_SCAN_FAILED",
  message: `${hasKnown(leaks) ? "oah" : scanner} found ${
    count(leaks.length, "possible secret")
  } in the commits.`,
  details: capped(leaks.map(describeLeak)),
});

export const exemptionFile = ({ scanner, leaks }: Scan): string =>
  hasKnown(leaks)
    ? "the value itself, in any file of the target branch"
    : scanner === "gitleaks"
    ? ".gitleaksignore"
    : "its path in .secretlintignore";

/** gitleaks is told to keep each secret to itself, so whatever in its line could be one stands for it. */
const candidatesIn = (text: string): string[] => [
  ...shapesIn(text).map(({ start, end }) => text.slice(start, end)),
  ...text.split(/[^\w+/-]+/).filter((word) => looksRandom(word) || (word.length >= 8 && /\d/.test(word))),
];

/** Scans every commit of the range. Exemptions are read from the base, so a branch cannot grant itself one. */
export async function scanForSecrets(session: Session, range: Range): Promise<Scan> {
  const { git } = session;
  const gitleaks = findProgram("gitleaks", session);
  const [{ exemptionsIn, lintLines }, ignored, reported] = await Promise.all([
    import("./secretlint.ts"),
    git.show(range.base, ".secretlintignore"),
    gitleaks ? scanWithGitleaks(session, range, gitleaks) : [],
  ]);
  const isExempt = exemptionsIn(ignored ?? "");
  const secrets = knownSecrets(session);
  const ofGitleaks = new Map(reported.map((leak): [string, Hit] => [placeOf(leak), { leak, values: [] }]));
  const hits = await Array.fromAsync(addedByCommits(session, range), async (lines) => {
    for (const line of gitleaks ? lines : []) {
      const hit = ofGitleaks.get(placeOf(line));
      if (hit) hit.values = candidatesIn(line.text);
    }
    // gitleaks reads no commit messages.
    const linted = await lintLines(gitleaks ? lines.filter(({ path }) => path === MESSAGE) : lines);
    return [...knownIn(lines, secrets), ...linted.filter(({ leak }) => !isExempt(leak.path))];
  });
  return {
    scanner: gitleaks ? "gitleaks" : "secretlint",
    leaks: await newLeaks(git, [...ofGitleaks.values(), ...hits.flat()], range.isFirst ? [] : [range.base]),
  };
}
