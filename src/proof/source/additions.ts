// What a change adds to source files, as far as its lines alone tell.
import { languageOf } from "./grammars.ts";
import { hunksOf } from "./hunks.ts";
import { type ChangedFile, isSource } from "./mutants.ts";

const WIRING = /^\s*$|^(import|from|export \{|use|pub use|(pub )?mod|__all__|module\.exports)\b/;
/** Inside a class, a definition is indented. */
const STARTS_DEFINITION =
  /^[^\s})\]]|^\s+(@\w|(async )?def |(pub(\(\w+\))? )?(async )?fn |(public|private|static) )/;

/** Whether the change has new definitions, and leaves the code that was there as it is. */
export function onlyAddsNames(files: (Omit<ChangedFile, "after"> & { after: string | null })[]): boolean {
  const code = files.flatMap(({ after, ...file }) => after === null ? [] : { ...file, after }).filter(
    isSource,
  );
  return code.length > 0 && files.every(({ after }) => after !== null) &&
    code.every(({ path, before, after }) =>
      languageOf(path) && hunksOf(before ?? "", after).every(({ removed, added }) => {
        const first = added.find((line) => !WIRING.test(line));
        return removed.every((line) => WIRING.test(line)) && (!first || STARTS_DEFINITION.test(first));
      })
    );
}

const EMPTY_FUNCTION = new RegExp(
  [
    /^[ \t]*(?:async )?def .*:\s*(?:"""[^"]{0,2000}"""\s*)?(?:pass|\.\.\.|return(?: None)?)[ \t]*$/,
    /^.{0,200}(?:\)[^(){};\n]{0,80}|=> *)\{\s*(?:return(?: (?:null|undefined|nil))?;?\s*)?\}/,
  ].map(({ source }) => source).join("|"),
  "m",
);

/** The line of a new function, or a new file, that does nothing. */
export function stubIn({ path, before, after }: ChangedFile): number | null {
  if (!languageOf(path)) return null;
  if (before === null && !after.trim()) return path.endsWith("__init__.py") ? null : 1;
  for (const { at, added } of hunksOf(before ?? "", after)) {
    const text = added.join("");
    const found = EMPTY_FUNCTION.exec(text);
    if (found) return at + text.slice(0, found.index).split("\n").length;
  }
  return null;
}
