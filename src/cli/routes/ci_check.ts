export const ciCheckRoutes = {};
