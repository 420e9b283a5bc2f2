// Which files are tests, and which decide how tests run.
import { basename, dirname } from "pathe";
import { isPaperwork } from "../platform/paths.ts";

const TEST_PATH =
  /(^|\/)(t|tests?|specs?|__(tests|snapshots|mocks|fixtures)__|e2e|cypress|fixtures|goldens?|expected|snapshots|testdata|testFixtures|[\w.]+\.Tests?)\/|(^|[/._-])(test|spec|cy)s?[._-][^/]*$|Tests?\.\w+$|\.(snap|bats|golden|expected|(approved|verified)\.\w+)$/;
/** These hold nothing but a runner's settings. */
const RUNNER_FILE =
  /^(tox\.ini|pytest\.ini|conftest\.py|noxfile\.py|(jest|vitest|playwright|cypress|ava|karma)\.(config|conf|setup|workspace)\..*|setupTests\..*|\.(mocharc|taprc|nycrc|c8rc|rspec|coveragerc).*|phpunit\.xml(\.dist)?|.*\.runsettings)$/;
/** These hold a runner's settings among others. */
const MANIFEST =
  /^(package\.json|deno\.jsonc?|(GNU)?[Mm]akefile|[Jj]ustfile|pyproject\.toml|setup\.cfg|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const PROSE = /\.(md|mdx|rst|adoc)$/i;
const CHECK_NAME = /(^|[/._-])(checks?|verify|repro\w*|smoke|runtests?)([._-][^/]*)?$/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal)\//;
const TEST_WORDS = /assert|\bexpect\b|\bshould\b|\bdescribe\b|\b(it|test)[ (.]|\b(RSpec|cy)\./i;
const USES_RUNNER = /^[^#\n]*(\bpytest\b|\bunittest\b|node:test| --test\b|\b(go|cargo|npm|deno) test\b)/m;

export const isManifest = (path: string): boolean => MANIFEST.test(basename(path));

export const isRunnerFile = (path: string): boolean => RUNNER_FILE.test(basename(path));

/** By its name alone. A page about tests is none, unless it lies among them. */
export const isTestPath = (path: string): boolean =>
  isRunnerFile(path) || TEST_PATH.test(PROSE.test(path) ? `${dirname(path)}/` : path);

/** `openapi-spec.js` and `spec_parser.py` are named like tests, and hold none. */
export const isTestFile = (path: string, text: string): boolean =>
  isTestPath(path) &&
  (TEST_WORDS.test(text) || isTestPath(path.replace(/(?<=^|[/_-])(spec|cy)s?(?=[._-][^/]*$)/g, "x")));

/** For a file that a check names. It is the test if it looks like one, and otherwise the program under test. */
export const isCheckScript = (path: string, text: string): boolean =>
  (CHECK_NAME.test(path) && (!SOURCE_FOLDER.test(path) || TEST_WORDS.test(text))) ||
  (!PROSE.test(path) && !isManifest(path) && USES_RUNNER.test(text));

/** The changed files that a check may rest on. */
export const checkFilesAmong = (changed: string[]): string[] =>
  changed.filter((path) => !isPaperwork(path) && (isTestPath(path) || isManifest(path)));
