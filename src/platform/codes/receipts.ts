// deno-fmt-ignore
export const receipts = {
};
