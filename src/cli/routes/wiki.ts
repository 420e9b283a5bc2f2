export const wikiRoutes = {};
