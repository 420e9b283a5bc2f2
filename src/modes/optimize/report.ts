import { clip, type Content, tag } from "../../html/markup.ts";
import {
  badge,
  firstOf,
  remark,
  section as pageSection,
  type Tone,
  warn,
  type Warning,
} from "../../html/parts.ts";
import type { Reported } from "../../loop/mode.ts";
import { count } from "../../platform/text.ts";
import { median } from "./noise.ts";
import type { ExperimentsState, Fate } from "./state.ts";
import { describeAttempt, describeChange, presentResult, showValue } from "./view.ts";

const PLOT = { left: 70, right: 890, top: 12, bottom: 200 };
const MAX_ROWS = 200;
const TONES: Partial<Record<Fate, Tone>> = {
  "kept": "good",
  "broke the rules": "bad",
  "failed a gate": "warn",
  "not measurable": "warn",
  "edited by hand": "info",
};

/** Each attempt's median and range, and a line of steps for the best so far. */
function plot({ attempts, base }: ExperimentsState): Content {
  const points = [
    { n: 0, values: base!.values, isBest: true, title: "the base" },
    ...attempts.flatMap((attempt, index) =>
      attempt.comparison
        ? {
          n: index + 1,
          values: attempt.comparison.after,
          isBest: attempt.fate === "kept",
          title: describeAttempt(attempt, index),
        }
        : []
    ),
  ];
  const all = points.flatMap(({ values }) => values);
  const [least, most] = [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))];
  const x = (n: number) =>
    Math.round(PLOT.left + (PLOT.right - PLOT.left) * n / Math.max(1, attempts.length));
  const y = (value: number) =>
    Math.round(PLOT.bottom - (PLOT.bottom - PLOT.top) * (value - least) / (most - least || 1));
  const steps = points.filter(({ isBest }) => isBest)
    .map(({ n, values }) => n === 0 ? `M${x(0)} ${y(median(values))}` : `H${x(n)}V${y(median(values))}`);
  const every = Math.ceil((attempts.length + 1) / 20);
  return tag`<svg class="curve" viewBox="0 0 900 226" role="img" aria-label="The measure, attempt by attempt">${[
    [least, (least + most) / 2, most].map((value) =>
      tag`<path class="rule" d="M${PLOT.left} ${y(value)}H${PLOT.right}"/><text x="${PLOT.left - 12}" y="${
        y(value) + 4
      }" text-anchor="end">${showValue(value)}</text>`
    ),
    Array.from(
      { length: Math.floor(attempts.length / every) + 1 },
      (_, tick) =>
        tag`<text x="${x(tick * every)}" y="220" text-anchor="middle">${tick * every || "base"}</text>`,
    ),
    tag`<path class="best" d="${steps.map((step) => tag`${step}`)}H${PLOT.right}"/>`,
    points.map(({ n, values, isBest, title }) =>
      tag`<g class="${isBest ? "kept" : "dropped"}"><title>${clip(title, 300)}</title><path d="M${x(n)} ${
        y(Math.min(...values))
      }V${y(Math.max(...values))}"/><circle cx="${x(n)}" cy="${y(median(values))}" r="4"/></g>`
    ),
  ]}</svg>`;
}

export const after = "tiles";

export function section({ state }: Reported): Content {
  const { experiments } = state;
  if (!experiments?.base) return null;
  const { aim, attempts } = experiments;
  const result = presentResult(state);
  const rows = attempts.map((attempt, index) => ({ ...attempt, n: index + 1 }));
  return pageSection(
    "experiments",
    "Experiments",
    result
      ? `${describeChange(result.comparison)}${result.isGain ? "" : ", no gain beyond the noise"}`
      : count(attempts.length, "attempt"),
    [
      remark(
        tag`<code>${
          clip(aim.command, 400)
        }</code>, where ${aim.better} is better. A dot is a median, its line the range of the runs.`,
      ),
      plot(experiments),
      firstOf(
        rows,
        MAX_ROWS,
        "attempt",
        ({ n, idea, fate, why }) =>
          tag`<div class="item"><div>${
            badge(TONES[fate] ?? "plain", fate)
          }</div><p>${n}. ${idea} <span class="dim">${idea && why && "· "}${why}</span></p></div>\n`,
      ),
    ],
  );
}

export function warnings({ state }: Reported): Warning[] {
  const result = presentResult(state);
  return result && !result.isGain
    ? [warn("experiments", "no gain", `Against the base it measures ${describeChange(result.comparison)}.`)]
    : [];
}
