// One task's state, folded from events as the store would give them.
import "../../src/modes/index.ts";
import { parseConfig } from "../../src/platform/config.ts";
import { apply } from "../../src/task/fold.ts";
import { initialState } from "../../src/task/state.ts";

export class Story {
  now = 1_000_000;
  state = initialState({ name: "t", base: "base", content: "base", rules: {} }, this.now);
  #id = 0;

  constructor(config = null) {
    this.settings = parseConfig(config);
  }

  record(...events) {
    for (const event of events) apply(this.state, { ...event, id: ++this.#id, at: this.now });
  }

  /** One call, which leaves the files as `content` if that is given. */
  call({ purpose = { kind: "build" }, approach = null, failure = null, usd = null, ms = 0, content } = {}) {
    const call = {
      engine: "builder",
      label: purpose.kind,
      purpose,
      approach,
      content: this.state.content,
      before: null,
    };
    this.record({ type: "call-started", call }, {
      type: "call-finished",
      end: { failure, reply: "Done.", usd, ms },
    });
    if (content) this.record({ type: "edited", author: "builder", content, touched: [] });
  }

  fail(kind, more = {}, purpose = undefined) {
    this.call({ purpose, failure: { kind, message: kind, ...more } });
  }
}
