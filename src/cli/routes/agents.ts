export const agentRoutes = {};
