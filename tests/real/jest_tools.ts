import { folderOf, fromNpm, once } from "./tools.ts";

const JEST = "30.2.0";

export const JEST_PACKAGES = `${folderOf("jest", JEST)}/node_modules`;

export const install = () => once("jest", JEST, fromNpm("jest", JEST));
