// Code splitting cuts a chunk for each set of lazy modules that share some code, so a command would load over a
// hundred. Each costs about a fifth of a millisecond, and the bundler has no option to keep them together.

/** Minified modules by file name. */
export type Chunks = Map<string, string>;

const STATIC_IMPORT = /\bimport(?:\{([^}]*)\}from)?"\.\/([\w-]+\.js)";/g;
const LAZY_IMPORT = /\bimport\("\.\/([\w-]+\.js)"\)/g;

const joinedName = (chunk: string, name: string): string => `${chunk.replace(/\W/g, "_")}_${name}`;

function loadedWith(chunks: Chunks, first: string): Set<string> {
  const loaded = new Set([first]);
  for (const name of loaded) {
    for (const [, , target] of chunks.get(name)!.matchAll(STATIC_IMPORT)) loaded.add(target!);
  }
  return loaded;
}

/**
 * The file that each chunk goes into. All that `first` imports goes into `first`. Other chunks go together if the same
 * of its lazy imports load them, so none of those loads more code than before, and no cycle can arise.
 */
function homesOf(chunks: Chunks, first: string): Map<string, string> {
  const eager = loadedWith(chunks, first);
  const lazy = new Set(
    [...eager].flatMap((name) => [...chunks.get(name)!.matchAll(LAZY_IMPORT)].map(([, target]) => target!)),
  );
  const loads = [...lazy].map((name) => loadedWith(chunks, name));
  const shared = [...chunks.keys()].sort().filter((name) =>
    !eager.has(name) && !lazy.has(name) && loads.some((loaded) => loaded.has(name))
  );
  const alike = Map.groupBy(shared, (name) => loads.map((loaded) => Number(loaded.has(name))).join(""));
  const groups = [[...eager], ...alike.values()].filter((group) => group.length > 1);
  return new Map(groups.flatMap((group) => group.map((name) => [name, group[0]!])));
}

/**
 * The same program in fewer files. Lazy chunks then import from `first`, so it must not await one at its top level.
 * `join` bundles each of `modules` from `sources`, and leaves every other import as it is.
 */
export async function withFewerChunks(
  chunks: Chunks,
  first: string,
  join: (modules: string[], sources: Chunks) => Promise<Chunks>,
): Promise<Chunks> {
  const homes = homesOf(chunks, first);
  if (homes.size === 0) return chunks;
  const part = (chunk: string) => `part-${chunk}`;
  // Importing each part keeps those that only run something.
  const exports = new Map([...Map.groupBy(homes.keys(), (name) => homes.get(name)!)].map(([home, parts]) => [
    home,
    new Set(parts.map((name) => `${name === first ? "export * from" : "import"} "./${part(name)}";`)),
  ]));
  const redirected = (name: string, code: string) =>
    code.replace(STATIC_IMPORT, (whole, bindings: string | undefined, chunk: string) => {
      const home = homes.get(chunk);
      if (!home) return whole;
      if (home === homes.get(name)) return whole.replace(`"./${chunk}"`, `"./${part(chunk)}"`);
      const renamed = (bindings?.split(",") ?? []).map((binding) => {
        const [name = "", local = name] = binding.split(" as ");
        exports.get(home)!.add(`export { ${name} as ${joinedName(chunk, name)} } from "./${part(chunk)}";`);
        return `${joinedName(chunk, name)} as ${local}`;
      });
      return `import{${renamed}}from"./${home}";`;
    });
  const kept: Chunks = new Map();
  const sources: Chunks = new Map();
  for (const [name, code] of chunks) {
    if (homes.has(name)) sources.set(part(name), redirected(name, code));
    else kept.set(name, redirected(name, code));
  }
  const whole = (home: string) => `whole-${home}`;
  for (const [home, lines] of exports) sources.set(whole(home), [...lines].sort().join("\n"));
  const joined = await join([...exports.keys()].map(whole), sources);
  return new Map([...kept, ...[...exports.keys()].map((home) => [home, joined.get(whole(home))!] as const)]);
}
