// deno-fmt-ignore
export const design = {
};
