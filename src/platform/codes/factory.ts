// deno-fmt-ignore
export const factory = {
};
