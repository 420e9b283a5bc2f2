// deno-fmt-ignore
export const teams = {
};
