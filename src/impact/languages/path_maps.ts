// The tables of an import map and of a tsconfig's `paths`.

interface Pattern {
  key: string;
  before: string;
  after: string;
}

/** Of the keys that differ only after their `*`. */
const MAX_ALIKE = 100;

const indexes = new WeakMap<object, Map<string, Pattern[]>>();

/** By what they start with, so that a look-up costs the same however long the table is. */
function patternsOf(table: object): Map<string, Pattern[]> {
  if (!indexes.has(table)) {
    const patterns = Object.keys(table).flatMap((key) => {
      const [before = "", after] = key.endsWith("/") ? [key, ""] : key.split("*");
      return after === undefined ? [] : { key, before, after };
    });
    indexes.set(table, Map.groupBy(patterns, ({ before }) => before));
  }
  return indexes.get(table)!;
}

/** The targets of the most specific key that matches, where `*` or a closing `/` stands for the rest. */
export function mapped<T>(
  table: Record<string, T>,
  specifier: string,
): { target: T; rest: string } | undefined {
  if (Object.hasOwn(table, specifier)) return { target: table[specifier]!, rest: "" };
  const patterns = patternsOf(table);
  for (let at = specifier.length; at >= 0 && patterns.size > 0; at--) {
    const found = patterns.get(specifier.slice(0, at))?.slice(0, MAX_ALIKE)
      .find(({ after }) => specifier.slice(at).endsWith(after));
    if (found) {
      return { target: table[found.key]!, rest: specifier.slice(at, specifier.length - found.after.length) };
    }
  }
}
