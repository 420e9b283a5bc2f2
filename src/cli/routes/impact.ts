export const impactRoutes = {};
