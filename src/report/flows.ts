import type { Verified } from "../modes/browser/verify.ts";
import type { Report } from "./gather.ts";
import { type Content, tag } from "./html.ts";
import { badge, firstOf, section } from "./parts.ts";

const MAX_SHOWN = 20;

function flowItem({ name, lack, flow }: Verified): Content {
  const shown = lack === null && flow && [
    tag`<p class="dim">from ${flow.entrypoint}${flow.account !== null && ` as ${flow.account}`}</p>`,
    firstOf(flow.assertions, MAX_SHOWN, "assertion", (text) => tag`<p>${text}</p>`),
    firstOf(
      flow.artifacts,
      MAX_SHOWN,
      "artifact",
      ({ name, sha256 }) => tag`<p class="dim"><code>${name} sha256:${sha256.slice(0, 16)}</code></p>`,
    ),
  ];
  const mark = lack === null ? badge("good", "verified") : badge("bad", "not verified");
  return tag`<div class="item"><div>${mark}</div><div><h3>${name}</h3>${
    shown || tag`<p>${lack}</p>`
  }</div></div>\n`;
}

export function flowsSection({ flows }: Report): Content {
  return flows.length > 0 &&
    section(
      "flows",
      "Browser flows",
      "what the policy asks to see in a browser",
      firstOf(flows, MAX_SHOWN, "flow", flowItem),
    );
}
