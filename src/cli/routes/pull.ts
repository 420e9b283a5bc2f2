export const pullRoutes = {};
