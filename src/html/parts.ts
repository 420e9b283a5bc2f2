import { count } from "../platform/text.ts";
import { clip, type Content, tag } from "./markup.ts";

// The small pieces that every section of the page is made of.

const MAX_PROSE = 1500;

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export const badge = (tone: Tone, text: string): Content => tag`<span class="badge ${tone}">${text}</span>`;
export const remark = (text: Content): Content => tag`<p class="remark">${text}</p>`;
export const figure = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ",");
export const percent = (part: number, whole: number): number =>
  whole > 0 ? Math.round(1e4 * part / whole) / 100 : 0;

export const prose = (text: string): Content =>
  text.trim() && tag`<p class="prose">${clip(text.trim(), MAX_PROSE)}</p>`;
export const item = (mark: Content, body: Content): Content =>
  tag`<div class="item"><div>${mark}</div><div>${body}</div></div>\n`;

export function section(id: string, title: string, aside: Content, body: Content): Content {
  return tag`<section id="${id}"><header><h2>${title}</h2><span>${aside}</span></header>${body}</section>\n`;
}

/** The first `max` items, and a line that says how many were cut. */
export function firstOf<T>(items: T[], max: number, noun: string, show: (item: T) => Content): Content {
  return [
    items.slice(0, max).map(show),
    items.length > max && remark(`Cut: ${count(items.length - max, `more ${noun}`)}.`),
  ];
}

/** Local time with its offset, since the page may be read elsewhere. */
export function dateAndTime(at: number): string {
  return new Date(at).toString().replace(/^\w+ (\w+) 0?(\d+) (\d+) (\d+:\d+):\d+ (\S+).*/, "$2 $1 $3, $4 $5");
}

export interface Warning {
  tone: Tone;
  label: string;
  text: string;
  /** The section that has the rest. */
  section: string | null;
}

export const warn = (section: string | null, label: string, text: string, tone: Tone = "warn"): Warning => (
  { section, label: capitalised(label), text, tone }
);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
