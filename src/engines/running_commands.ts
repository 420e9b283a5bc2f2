const MAX_TRACKED = 1000;

/** The commands that an engine has begun and not ended, by id. Bounded, since an engine may announce them without end. */
export class RunningCommands {
  readonly #ids = new Set<string>();
  hasBegunOne = false;

  add(id = ""): void {
    this.hasBegunOne = true;
    if (this.#ids.size < MAX_TRACKED) this.#ids.add(id);
  }

  delete(id = ""): void {
    this.#ids.delete(id);
  }

  get any(): boolean {
    return this.#ids.size > 0;
  }
}
