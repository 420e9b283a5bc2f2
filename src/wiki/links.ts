import { dirname, join } from "pathe";
import { proseOf } from "../platform/markdown.ts";
import { isWithin } from "../platform/paths.ts";
import type { Page, WikiSettings } from "./pages.ts";

const WIKILINK = /\[\[([^[\]\n|#^]*?)\\?(?:[|#^][^[\]\n]*)?\]\]/;
const INLINE =
  /\[(?:[^[\]]|\[[^[\]]*\]){0,1000}\]\([ \t]*(?:<([^<>\n]*)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+["'(][^\n]{0,300}?["')])?\s*\)/;
const DEFINITION = /^ {0,3}\[[^^[\]\n][^[\]\n]*\]:[ \t]*(?:<([^<>\n]*)>|(\S+))[ \t]*(?:["'(].*)?$/;
const LINK = new RegExp([WIKILINK, INLINE, DEFINITION].map(({ source }) => source).join("|"), "gm");

export interface WikiLink {
  from: string;
  line: number;
  /** The target as it is written. */
  written: string;
  /** The file or folder that it leads to; null if it is broken. */
  to: string | null;
}

const folded = (path: string): string => path.normalize("NFC").toLowerCase();

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

/** Finds `[[name]]` as Obsidian does: by the end of a path, in any case, with or without `.md`. */
function byName(files: string[], roots: string[]): Map<string, string[]> {
  const pairs = files.filter((path) => roots.some((root) => isWithin(root, path))).flatMap((path) =>
    folded(path).split("/").map((_, depth, names) => [names.slice(depth).join("/"), path] as const)
  );
  return new Map(
    [...Map.groupBy(pairs, ([name]) => name)].map(([name, each]) => [name, each.map(([, path]) => path)]),
  );
}

/** The pages' links to files of the repository, which are `files`. Addresses on the web are not followed. */
export function linksOf(pages: Page[], files: string[], { dir, link_roots }: WikiSettings): WikiLink[] {
  const named = byName(files, [dir, ...link_roots]);
  const exact = new Set(["."]);
  for (const file of files) {
    for (let path = file.normalize("NFC"); !exact.has(path); path = dirname(path)) exact.add(path);
  }
  const wikilink = (from: string, name: string) => {
    const forms = [join(dirname(from), name), name.replace(/^\//, "")].flatMap((
      form,
    ) => [`${form}.md`, form]);
    return forms.map((form) => named.get(folded(form))?.[0]).find(Boolean) ?? null;
  };
  // GitHub minds the case of these.
  const address = (from: string, written: string) => {
    const path = decoded(written.replace(/[#?].*/, "")).normalize("NFC");
    const target = join(path.startsWith("/") ? "." : dirname(from), path).replace(/(.)\/$/, "$1");
    return [target, `${target}.md`].find((each) => exact.has(each)) ?? null;
  };
  return pages.flatMap(({ path: from, body, firstLine }) => {
    let [line, counted] = [firstLine, 0];
    return [...(body.includes("[") ? proseOf(body) : "").matchAll(LINK)].flatMap(
      ({ 1: name, index, ...match }) => {
        line += body.slice(counted, index).split("\n").length - 1;
        counted = index;
        const written = (name ?? match[2] ?? match[3] ?? match[4] ?? match[5]!).trim();
        if (written === "" || (name === undefined && /^(#|\/\/|[a-z][\w+.-]*:)/i.test(written))) return [];
        return {
          from,
          line,
          written,
          to: name === undefined ? address(from, written) : wikilink(from, written),
        };
      },
    );
  });
}
