// Looks for the six slips that models make when they write edits. One is repaired only where no correct edit
// could look the same. Any other is written as sent, with a warning.
import { type NumberedChange, placesAfter, type TextFile } from "../text/text_file.ts";
import { mergedLines, rewrappedLines } from "./breaks.ts";
import { echoedBoundaries } from "./echo.ts";
import { lostIndentation } from "./indentation.ts";
import { diffMarkers, pastedTags } from "./prefixes.ts";
import { Spot, type Suspicion } from "./spot.ts";
import { isClosed, languageOf } from "./syntax.ts";

/** Each sees what those before it have repaired. */
const SLIPS = {
  "pasted tags": pastedTags,
  "diff markers": diffMarkers,
  "echoed boundary lines": echoedBoundaries,
  "merged lines": mergedLines,
  "rewrapped lines": rewrappedLines,
  "lost indentation": lostIndentation,
};
/** A proof reads the whole file, so a batch gets only so many. */
const MAX_PROOF_BYTES = 16 << 20;

export interface FoundSlip {
  /** Of the edit. */
  number: number;
  slip: string;
  sign: string;
  repaired: boolean;
}

interface Made {
  result: TextFile;
  changes: NumberedChange[];
  findings: FoundSlip[];
}

type Case = Suspicion & { spot: Spot; index: number };

/** The file was whole, the batch would leave a bracket or a string open, and just one repair prevents that. */
function provedBySyntax(file: TextFile, literal: TextFile, cases: Case[]): Case[] {
  const language = languageOf(file.name);
  if (!language || cases.length === 0) return [];
  if (isClosed(literal.text(), language) || !isClosed(file.text(), language)) return [];
  const cures = cases.filter(({ spot, meant }) => isClosed(spot.textWith(meant!), language));
  return cures.length === 1 ? cures : [];
}

function proved(file: TextFile, literal: TextFile, cases: Case[]): Case[] {
  const certain = cases.filter(({ isProved }) => isProved?.());
  return certain.length > 0 ? certain : provedBySyntax(file, literal, cases);
}

export function makeChanges(file: TextFile, sent: NumberedChange[]): Made {
  const language = languageOf(file.name);
  const old = sent.map(({ from, to }) => file.lines(from, to));
  const findings: FoundSlip[] = [];
  const changes = [...sent];
  let result = file.with(changes);
  for (const [slip, detect] of Object.entries(SLIPS)) {
    const cases = placesAfter(changes).flatMap((place, index) => {
      const spot = new Spot(result, place, old[index]!, changes[index]!.lines, language);
      const suspicion = detect(spot);
      return suspicion ? { ...suspicion, spot, index } : [];
    });
    const isAffordable = detect === pastedTags || cases.length * file.content.length <= MAX_PROOF_BYTES;
    const repairs = isAffordable ? proved(file, result, cases.filter(({ meant }) => meant)) : [];
    for (const { index, meant } of repairs) changes[index] = { ...changes[index]!, lines: meant! };
    if (repairs.length > 0) result = file.with(changes);
    for (const each of cases) {
      findings.push({
        number: sent[each.index]!.number,
        slip,
        sign: each.sign,
        repaired: repairs.includes(each),
      });
    }
  }
  return { result, changes, findings };
}
