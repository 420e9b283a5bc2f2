export const modelRoutes = {};
