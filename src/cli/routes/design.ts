export const designRoutes = {};
