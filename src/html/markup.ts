import { startOf } from "../platform/section.ts";
import { count, withoutColour } from "../platform/text.ts";

/** The most that the page shows of any one piece of text. */
const MAX_TEXT = 4000;
/** Control characters, and those that reorder text or take no room. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

type Mask = (text: string) => string;
/** A string is always text. Only the literal parts of an `html` template are markup. */
export type Content = Html | Clipped | string | number | false | null | undefined | readonly Content[];

class Html {
  constructor(readonly markup: readonly string[], readonly values: Content[]) {}
}

class Clipped {
  constructor(readonly text: string, readonly max: number) {}
}

/** Not named `html`, which would have `deno fmt` re-indent the markup, and so put spaces into the page. */
export const tag = (markup: TemplateStringsArray, ...values: Content[]): Html => new Html(markup, values);

/** A PNG. Its base64 holds no sign that markup could take for its own. */
export const picture = (bytes: Uint8Array): Html =>
  new Html([`<img alt="" src="data:image/png;base64,${bytes.toBase64()}">`], []);

/** Text that is cut to `max` characters, but only after it is masked, so that half a key cannot slip through. */
export const clip = (text: string, max: number): Content => new Clipped(text, max);

function asText(text: string, max: number, mask: Mask): string {
  // A colour code before a key, or inside it, would hide it from the mask.
  const bare = withoutColour(text);
  const masked = mask(bare);
  const whole = (masked === bare ? text : masked).replaceAll("\r\n", "\n");
  const kept = startOf(whole, max);
  const rest = whole.length > max ? `… (${count(whole.length - kept.length, "more character")} cut)` : "";
  return (kept + rest)
    .replace(INVISIBLE, (each) => `‹U+${each.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}›`)
    .replace(/[&<>"']/g, (each) => `&#${each.charCodeAt(0)};`);
}

/** The one way from content to the page: every string is masked, bounded, made visible and escaped. */
export function render(content: Content, mask: Mask): string {
  if (content === false || content === null || content === undefined) return "";
  if (typeof content === "number") return String(content);
  if (typeof content === "string") return asText(content, MAX_TEXT, mask);
  if (content instanceof Clipped) return asText(content.text, content.max, mask);
  return content instanceof Html
    ? content.markup.map((part, index) => part + render(content.values[index], mask)).join("")
    : content.map((each) => render(each, mask)).join("");
}
