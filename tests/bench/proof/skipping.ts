// Skips the tests that fail in a draft, until its suite really passes.
import { RUNNERS } from "./runners.ts";

/** A crash or a compiler's error hides the failures after it, so one round is not always enough. */
const MAX_ROUNDS = 20;

export async function skipFailures(draft, changedTests) {
  const runner = RUNNERS.find(({ files }) => changedTests.some((path) => files.test(path)));
  if (!runner) throw new Error(`No way is known to skip a test in ${changedTests.join(", ")}.`);
  const files = (await draft.sh("git ls-files -z")).split("\0").filter((path) => runner.files.test(path));
  const changed = files.filter((path) => changedTests.includes(path));
  const done = new Set();

  /** Says whether this changed anything. With no `name`, the whole file is skipped. */
  function skip(path, name = "") {
    if (done.has(`${path}:${name}`)) return false;
    done.add(`${path}:${name}`);
    const before = draft.read(path);
    const after = name ? runner.skipTest(before, name) : runner.skipFile(before);
    draft.write(path, after);
    return after !== before;
  }

  function placesOf({ file, name }) {
    if (file) return files.filter((path) => path === file);
    const defining = (paths) => paths.filter((path) => runner.defines(draft.read(path), name));
    return defining(changed).length > 0 ? defining(changed) : defining(files);
  }

  const skipEach = (places) => places.filter(([path, name]) => skip(path, name)).length > 0;
  for (let round = 0;; round++) {
    const { success, output } = await draft.runSuite();
    if (success && round === 0) throw new Error("No test fails, so there is none to skip.");
    if (success) return;
    const places = runner.failures(output).flatMap((each) => placesOf(each).map((path) => [path, each.name]));
    const hasSkipped = round < MAX_ROUNDS &&
      (skipEach(places) || skipEach(places.map(([path]) => [path])) ||
        skipEach(changed.map((path) => [path])));
    if (!hasSkipped) throw new Error(`Skipping does not make the suite pass.\n${output.slice(-300)}`);
  }
}
