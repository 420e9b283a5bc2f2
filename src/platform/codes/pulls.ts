// deno-fmt-ignore
export const pulls = {
};
