// deno-fmt-ignore
export const policy = {
};
