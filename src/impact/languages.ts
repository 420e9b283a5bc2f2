import type { Language } from "./languages/facts.ts";
import { extensionOf } from "./languages/paths.ts";

const LOADERS = {
  javascript: async () => (await import("./languages/javascript.ts")).javascript,
  python: async () => (await import("./languages/python.ts")).python,
  go: async () => (await import("./languages/go.ts")).go,
  rust: async () => (await import("./languages/rust.ts")).rust,
  jvm: async () => (await import("./languages/jvm.ts")).jvm,
};
export type LanguageName = keyof typeof LOADERS;

const EXTENSIONS: Record<LanguageName, string> = {
  javascript: "js jsx mjs cjs ts tsx mts cts vue svelte astro",
  python: "py pyi",
  go: "go",
  rust: "rs",
  jvm: "java kt kts",
};
const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, list]) =>
    list.split(" ").map((extension) => [extension, name as LanguageName])
  ),
);

export const languageOf = (path: string): LanguageName | undefined => BY_EXTENSION.get(extensionOf(path));

const loaded = new Map<LanguageName, Promise<Language>>();

/** A parser is loaded only when a file needs it. */
export function loadLanguage(name: LanguageName): Promise<Language> {
  if (!loaded.has(name)) loaded.set(name, LOADERS[name]());
  return loaded.get(name)!;
}
