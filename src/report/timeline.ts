import { clip, type Content, tag } from "../html/markup.ts";
import { dateAndTime, percent, remark, section } from "../html/parts.ts";
import { clockTime, count, duration } from "../platform/text.ts";
import { costOf } from "./cost.ts";
import type { Report } from "./gather.ts";
import { LANES, type TimelineRow, type TimelineSpan, timeOf } from "./spans.ts";

/** Widths are in percent of the chart. */
const MIN_BAR = 0.6;
const MIN_LABELLED_BAR = 7;
const PAUSE_MS = 60_000;
const MAX_STEPS = 200;
const MAX_PAUSES = 40;
/** Round steps for the axis, in seconds. */
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

interface Bar {
  span: TimelineSpan;
  x: number;
  width: number;
  /** How long nothing ran before it. */
  pause: number;
}

/** End to end, so that a night spent waiting for an answer does not flatten the work. */
function layOut(spans: TimelineSpan[]): Bar[] {
  const total = timeOf(spans);
  let elapsed = 0;
  let furthest: TimelineSpan | undefined;
  return spans.map((span) => {
    const pause = furthest ? span.at - furthest.at - furthest.ms : 0;
    const start = elapsed + Math.min(pause, 0);
    if (start + span.ms >= elapsed) [elapsed, furthest] = [start + span.ms, span];
    const width = Math.max(percent(span.ms, total), MIN_BAR);
    return { span, x: Math.min(percent(start, total), 100 - MIN_BAR), width, pause };
  });
}

/** Leaves out the bars that an earlier one like them would cover anyway. Failures go on top. */
function distinct(bars: Bar[]): Bar[] {
  const drawnTo = new Map<TimelineSpan["state"], number>();
  return bars.filter(({ span, x, width }) => {
    if (x + width - MIN_BAR / 2 < (drawnTo.get(span.state) ?? 0)) return false;
    drawnTo.set(span.state, x + width);
    return true;
  }).sort((a, b) => Number(a.span.state !== "ok") - Number(b.span.state !== "ok"));
}

function drawBar({ span, x, width }: Bar): Content {
  const { label, result, ms, state } = span;
  const text = width >= MIN_LABELLED_BAR &&
    tag`<text x="7" y="15">${clip(span.call?.engine ?? "", 40)}</text>`;
  return tag`<svg class="bar ${state}" x="${x}%" y="6" width="${width}%" height="22"><title>${
    clip(`${label} (${duration(ms)}): ${result}`, 200)
  }</title><rect width="100%" height="22" rx="3"/>${text}</svg>`;
}

function ticksFor(total: number): { x: number; text: string }[] {
  const step = 1000 * (TICKS.find((seconds) => total <= 6000 * seconds) ?? Math.ceil(total / 6000));
  return Array.from({ length: Math.ceil(0.95 * total / step) }, (_, n) => ({
    x: percent(n * step, total),
    text: n === 0 ? "0" : duration(n * step).replace(/\.0(?=s)| 0[sm]$/, ""),
  }));
}

function chart(spans: TimelineSpan[]): Content {
  const bars = layOut(spans);
  const ticks = ticksFor(timeOf(spans));
  const pauses = bars.filter(({ pause }) => pause >= PAUSE_MS).slice(0, MAX_PAUSES);
  const rule = (kind: string, x: number) => tag`<line class="${kind}" x1="${x}%" x2="${x}%" y2="100%"/>`;
  const rules = [ticks.map(({ x }) => rule("tick", x)), pauses.map(({ x }) => rule("pause", x))];
  const row = (name: Content, lane: TimelineRow, own: Bar[]) =>
    tag`<b>${name}</b><svg class="lane ${lane}" role="img" aria-label="${
      count(own.length, "step")
    }">${rules}${distinct(own).map(drawBar)}</svg><span>${
      duration(timeOf(own.map(({ span }) => span)))
    }</span>\n`;
  // What ran side by side has a row each, under the kind of work that its first call was.
  const strands = [...Map.groupBy(bars, ({ span }) => span.strand)].filter(([strand]) => strand);
  const lanes = (Object.keys(LANES) as TimelineRow[]).map((lane) => {
    const own = bars.filter(({ span }) => span.lane === lane && !span.strand);
    const beside = strands.filter(([, all]) =>
      (all.find(({ span }) => span.call) ?? all[0]!).span.lane === lane
    );
    return [
      own.length > 0 && row(LANES[lane], lane, own),
      beside.map(([strand, all]) => row(clip(strand!, 24), lane, all)),
    ];
  });
  const axis = ticks.map(({ x, text }) => tag`<text x="${x}%" y="16">${text}</text>`);
  const has = (state: TimelineSpan["state"]) => spans.some((span) => span.state === state);
  const legend = [
    has("failed") && tag`<span class="failed">failed</span>`,
    has("baseline") && tag`<span class="baseline">failed before the work, as it should</span>`,
    has("open") && tag`<span class="open">not finished</span>`,
    pauses.length > 0 && tag`<span class="pause">a pause, left out of the axis</span>`,
  ];
  return tag`<div class="chart">${lanes}<b></b><svg class="axis">${axis}</svg></div><p class="legend">${legend}</p>`;
}

function stepTable(spans: TimelineSpan[]): Content {
  const rows = spans.slice(-MAX_STEPS).map((span) =>
    tag`<tr><td class="dim">${clockTime(span.at)}<td><i class="dot ${span.lane}"></i>${
      clip(span.label, 200)
    }<td class="${span.state}">${clip(span.result, 200)}<td class="n">${duration(span.ms)}<td class="n">${
      span.call && costOf([span])
    }\n`
  );
  const cut = spans.length > MAX_STEPS &&
    remark(`Cut: the first ${count(spans.length - MAX_STEPS, "step")}. oah log lists them all.`);
  return tag`<details><summary>${
    count(spans.length, "step")
  }, one by one</summary>${cut}<div class="scroll"><table><tr><th>Began<th>Step<th>Result<th class="n">Time<th class="n">Cost${rows}</table></div></details>`;
}

export function timelineSection({ spans }: Report): Content {
  const [first] = spans;
  return first
    ? section("timeline", "Timeline", `working time, from ${dateAndTime(first.at)}`, [
      chart(spans),
      stepTable(spans),
    ])
    : section("timeline", "Timeline", null, remark("Nothing has run yet."));
}
