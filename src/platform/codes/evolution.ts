// deno-fmt-ignore
export const evolution = {
};
