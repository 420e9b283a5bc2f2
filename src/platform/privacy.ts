// What should not be sent to a service or published, though it may be no secret.
import type { Env } from "./context.ts";
import { masker } from "./secrets.ts";

const PRIVATE_SHAPES: [what: string, shape: RegExp][] = [
  [
    "a password or key",
    /\b\w{0,40}(?:passw(?:or)?d|secret|token|api[_-]?key)["']?\s{0,3}[:=]\s{0,3}["']?(?=[^\s"']{0,200}\d)[^\s"']{8}/i,
  ],
  ["an e-mail address", /[\w.+-]@(?!example\.(?:com|org|net)\b)(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,}\b/i],
  ["a path in a home folder", /(?<![\w.-])(?:\/home\/|\/Users\/|[A-Za-z]:[\\/]+Users[\\/]+)[\p{L}\d]/u],
  ["a private network's address", /\b(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}\b/],
];

/** What kind of thing in `text` should not leave this machine, never the thing itself; or null. */
export function privateIn(text: string, env: Env): string | null {
  if (masker(env)(text) !== text) return "a password or key";
  return PRIVATE_SHAPES.find(([, shape]) => shape.test(text))?.[0] ?? null;
}

/** Engines name files by their whole path, and what is committed is for every machine. */
export function withoutMachinePaths(text: string, checkouts: string[], home: string): string {
  const places = [...checkouts.map((path) => [path, "", "."]), [home, "~/", "~"]];
  return places.filter(([path]) => /[^/\\]/.test(path!)).sort(([a], [b]) => b!.length - a!.length)
    .reduce((text, [path, above, itself]) => {
      const spellings = path!.split(/[/\\]/).map(RegExp.escape).join("[/\\\\]");
      const place = new RegExp(`(?<![\\w.])${spellings}(?:([/\\\\])|(?![\\w-]|\\.\\w))`, "g");
      return text.replace(place, (_, isAbove) => isAbove ? above! : itself!);
    }, text);
}
