// Code splitting cuts what an entry always loads into a chunk for each set of lazy modules that share it. Ten such
// chunks cost a hook up to a millisecond more than one, and the bundler has no option to keep them together.

/** Minified modules by file name. */
export type Chunks = Map<string, string>;

const STATIC_IMPORT = /\bimport(?:\{([^}]*)\}from)?"\.\/([\w-]+\.js)";/g;

const joinedName = (chunk: string, name: string): string => `${chunk.replace(/\W/g, "_")}_${name}`;

function loadedWith(chunks: Chunks, first: string): Set<string> {
  const loaded = new Set([first]);
  for (const name of loaded) {
    for (const [, , target] of chunks.get(name)!.matchAll(STATIC_IMPORT)) loaded.add(target!);
  }
  return loaded;
}

/**
 * Joins `first` and all that it imports into one file, from which the lazy chunks then import. So `first` must not
 * await one of them at its top level.
 */
export async function withOneFirstChunk(
  chunks: Chunks,
  first: string,
  join: (module: string, sources: Chunks) => Promise<string>,
): Promise<Chunks> {
  const eager = loadedWith(chunks, first);
  if (eager.size === 1) return chunks;
  const exports = new Set([`export * from "./${first}";`]);
  const redirected = (code: string) =>
    code.replace(STATIC_IMPORT, (whole, bindings: string | undefined, chunk: string) => {
      if (!eager.has(chunk)) return whole;
      const renamed = (bindings?.split(",") ?? []).map((binding) => {
        const [name = "", local = name] = binding.split(" as ");
        exports.add(`export { ${name} as ${joinedName(chunk, name)} } from "./${chunk}";`);
        return `${joinedName(chunk, name)} as ${local}`;
      });
      return `import{${renamed}}from"./${first}";`;
    });
  const lazy = [...chunks].filter(([name]) => !eager.has(name))
    .map(([name, code]) => [name, redirected(code)] as const);
  const sources = new Map([...chunks].filter(([name]) => eager.has(name)));
  const joined = await join("joined.js", sources.set("joined.js", [...exports].sort().join("\n")));
  return new Map([[first, joined], ...lazy]);
}
