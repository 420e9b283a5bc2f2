export const factoryRoutes = {};
