// deno-fmt-ignore
export const evidence = {
};
