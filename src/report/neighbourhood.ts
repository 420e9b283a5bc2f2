import { clip, type Content, tag } from "../html/markup.ts";
import { badge, firstOf, remark, section } from "../html/parts.ts";
import { nameOf } from "../impact/languages/paths.ts";
import { type Dependant, type Impact, isDirect, isGate } from "../impact/query.ts";
import { summarize } from "../impact/show.ts";
import { unique } from "../platform/text.ts";
import type { Report } from "./gather.ts";

const MAX_DRAWN = 10;
const MAX_LISTED = 40;
const BOX = { width: 270, height: 24, column: 360, row: 32 };
const HEADINGS = ["Changed", "Depends on it", "One step further"];

/** Three columns of files, each joined to what it depends on. */
function drawing({ results }: Impact): Content {
  const near = results.filter((each) => each.depth === 1 && !isGate(each)).slice(0, MAX_DRAWN);
  const far = results.filter(({ depth, via }) => depth === 2 && near.some(({ path }) => path === via))
    .slice(0, MAX_DRAWN);
  if (near.length === 0) return null;
  const changed = unique(near.map(({ via }) => via));
  const columns = [changed, ...[near, far].map((column) => column.map(({ path }) => path))];
  const corner = (path: string) => {
    const column = columns.findIndex((paths) => paths.includes(path));
    return { x: 1 + column * BOX.column, y: (1 + columns[column]!.indexOf(path)) * BOX.row };
  };
  const box = (path: string, tone: string) => {
    const { x, y } = corner(path);
    const name = nameOf(path);
    return tag`<g class="${tone}"><title>${path}</title><svg x="${x}" y="${y}" width="${BOX.width}" height="${BOX.height}"><rect width="100%" height="100%" rx="6"/><text x="10" y="16">${
      clip(path.length > 34 ? name : path, 200)
    }</text></svg></g>`;
  };
  const wire = (each: Dependant) => {
    const [from, to] = [corner(each.via), corner(each.path)];
    const [start, middle] = [from.x + BOX.width, (from.x + BOX.width + to.x) / 2];
    const [y1, y2] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
    const style = isDirect(each) || each.depth === 2 ? "firm" : "loose";
    return tag`<path class="${style}" d="M${start} ${y1}C${middle} ${y1} ${middle} ${y2} ${to.x} ${y2}"/>`;
  };
  const height = (1 + Math.max(near.length, far.length)) * BOX.row;
  return tag`<div class="scroll"><svg class="map" viewBox="0 0 ${
    2 + 2 * BOX.column + BOX.width
  } ${height}" role="img" aria-label="What depends on the change">${[
    HEADINGS.map((text, column) =>
      columns[column]!.length > 0 &&
      tag`<text class="heading" x="${1 + column * BOX.column}" y="18">${text}</text>`
    ),
    changed.map((path) => box(path, "info")),
    [...near, ...far].map((each) => [wire(each), box(each.path, each.test ? "good" : "plain")]),
  ]}</svg></div>`;
}

const row = ({ path, kind, test, reason }: Dependant): Content =>
  tag`<div class="item"><div>${badge("plain", kind)} ${
    test && badge("good", "test")
  }</div><p><code>${path}</code> <span class="dim">${reason}</span></p></div>\n`;

export function neighbourhoodSection({ impact }: Report): Content {
  if (!impact || impact.targets.length === 0) return null;
  const body = impact.results.length === 0
    ? remark("No other file depends on the changed ones.")
    : [drawing(impact), firstOf(impact.results, MAX_LISTED, "file", row)];
  return section("impact", "Neighbourhood", summarize(impact), body);
}
