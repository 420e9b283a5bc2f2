export const hookRoutes = {};
