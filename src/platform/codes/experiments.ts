// deno-fmt-ignore
export const experiments = {
};
