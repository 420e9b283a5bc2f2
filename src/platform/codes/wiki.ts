export const wiki = {};
